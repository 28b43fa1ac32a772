// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "base/message.h"
#include "input/formats/trace.h"
#include "input/formats/trace_pass.h"
#include "input/unknown_ids.h"

int trace_feed_pairing(struct pairing *pairing, const struct stream_parts *parts, uint64_t first,
		       const struct ft_record *records, size_t count)
{
	int err = 0;

	while (count && !err) {
		size_t part = part_at(parts, first);
		size_t taken = MIN(count, part_end(parts, part) - first);

		if (part && first == part_first(parts, part))
			pairing_break(pairing);
		err = pairing_feed(pairing, records, taken);
		first += taken;
		records += taken;
		count -= taken;
	}
	return err;
}

int stream_pass_feed(void *context, const void *records, size_t count)
{
	struct stream_pass *pass = context;
	uint64_t first = pass->paired;

	pass->paired += count;
	return trace_feed_pairing(pass->pairing, &pass->source->stream->parts, first, records,
				  count);
}

static bool is_rejected_latency(void *rejected, uint64_t index, const struct ft_record *marked)
{
	return rejected_latencies_has(rejected, index, marked);
}

int stream_pass_open(struct stream_pass *pass, sample_sink *sink, void *context)
{
	const struct sample_source *source = pass->source;
	const struct manifest *manifest = &source->input->manifest;
	const struct pairing_settings settings = {
		.all_tasks = source->options->all_tasks,
		.keep_interrupted = source->options->keep_interrupted,
		.ties_in_order = clock_allows_ties(&manifest->clock),
		.max_tasks = PAIRING_ALL_PIDS,
		.is_rejected_latency = is_rejected_latency,
		.finder = &pass->rejected,
		.latencies_are_true = source->stream->own_probes,
		.first_index = pass->paired,
	};

	pass->rejected.input = source->input;
	pass->rejected.stream = source->stream;
	pass->pairing = pairing_new(&manifest->events, &settings, sink, context);
	if (!pass->pairing)
		return fail_errno(ENOMEM, "%s", source->input->path);
	if (pass->visitor->counters)
		pairing_count_into(pass->pairing, pass->visitor->counters(pass->context));
	return 0;
}

int stream_pass_close(struct stream_pass *pass, int err)
{
	pairing_free(pass->pairing);
	return rejected_latencies_close(&pass->rejected) ?: err;
}

int stream_keep_counts(const struct sample_source *source, const uint64_t unpaired[FT_EVENT_IDS],
		       uint64_t latencies_found)
{
	struct stream_info *stream = source->stream;

	stream->latencies_not_found =
		stream->counters.implausible - MIN(latencies_found, stream->counters.implausible);
	return unknown_ids_keep(source->input, stream, unpaired);
}
