// SPDX-License-Identifier: GPL-2.0-only
/* Pairs one long stream in several threads. A sample belongs to the share that holds its START. */
#include <errno.h>
#include <stdlib.h>

#include "base/message.h"
#include "input/formats/trace_pass.h"

/* It goes on beyond its end, until its own STARTs are decided. */
struct share_pass {
	struct stream_pass pass;
	uint64_t end;
	/* These count only within the share. */
	uint64_t unpaired[FT_EVENT_IDS];
	uint64_t latencies_found;
};

static int take_own_samples(void *context, const struct sample *samples, size_t count)
{
	const struct share_pass *share = context;
	const struct stream_pass *pass = &share->pass;
	int err = 0;

	if (pass->paired <= share->end)
		return pass->visitor->visit(pass->context, samples, count);
	for (size_t i = 0; i < count && !err; i++)
		if (samples[i].first < share->end)
			err = pass->visitor->visit(pass->context, &samples[i], 1);
	return err;
}

static int pair_share(void *context, const void *block, size_t count)
{
	const struct ft_record *records = block;
	struct share_pass *share = context;
	struct stream_pass *pass = &share->pass;
	size_t own = MIN(count, share->end - MIN(share->end, pass->paired));
	int err = stream_pass_feed(pass, records, own);

	if (own) {
		memcpy(share->unpaired, pairing_unpaired(pass->pairing), sizeof(share->unpaired));
		share->latencies_found = pass->rejected.found;
	}
	if (err || own == count)
		return err;
	pairing_count_into(pass->pairing, NULL);
	err = stream_pass_feed(pass, records + own, count - own);
	return err || pairing_is_undecided(pass->pairing, share->end) ? err : SHARE_HAS_ENOUGH;
}

static int finish_shares(struct share_pass *passes, size_t count)
{
	uint64_t unpaired[FT_EVENT_IDS] = { 0 }, latencies_found = 0;
	int err = 0;

	for (struct share_pass *share = passes; share < passes + count && !err; share++) {
		err = pairing_finish(share->pass.pairing);
		for (unsigned int id = 0; id < FT_EVENT_IDS; id++)
			unpaired[id] += share->unpaired[id];
		latencies_found += share->latencies_found;
	}
	return err ?: stream_keep_counts(passes->pass.source, unpaired, latencies_found);
}

int trace_scan_shares(const struct sample_source *source, const struct sample_visitor *visitor,
		      void *context)
{
	struct shares shares = { .visit = pair_share, .count = visitor->helper_count + 1 };
	struct share_pass *passes = calloc(shares.count, sizeof(*passes));
	const uint64_t length = source->stream->counters.records / shares.count;
	int err = 0;

	if (!passes)
		return fail_errno(ENOMEM, "%s", source->input->path);
	for (size_t i = 0; i < shares.count && !err; i++) {
		passes[i].pass =
			(struct stream_pass){ .source = source,
					      .visitor = visitor,
					      .context = i ? visitor->helpers[i - 1] : context,
					      .paired = i * length };
		passes[i].end = i + 1 < shares.count ? (i + 1) * length : UINT64_MAX;
		shares.items[i] = (struct share){ i * length, &passes[i] };
		err = stream_pass_open(&passes[i].pass, take_own_samples, &passes[i]);
	}
	err = err						 ?:
		      sample_source_scan_shares(source, &shares) ?:
		      finish_shares(passes, shares.count);
	for (size_t i = 0; i < shares.count; i++) {
		if (err == SHARES_FAILED)
			visitor->restart(passes[i].pass.context);
		err = stream_pass_close(&passes[i].pass, err);
	}
	free(passes);
	return err;
}
