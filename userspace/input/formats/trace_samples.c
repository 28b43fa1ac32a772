// SPDX-License-Identifier: GPL-2.0-only
/* Samples from overhead records: cleaned if need be, paired, and placed on the timeline. */
#include "input/formats/trace.h"
#include "input/formats/trace_pass.h"

static int place_samples(void *context, const struct sample *samples, size_t count)
{
	struct stream_pass *pass = context;
	struct sample placed[count];
	int64_t places[count];

	for (size_t i = 0; i < count; i++) {
		placed[i] = samples[i];
		if (samples[i].verdict == VERDICT_KEPT)
			placed[i].time = pass->place =
				sample_place(pass->source, &samples[i], pass->block);
		places[i] = pass->place;
	}
	if (pass->visitor->places)
		*pass->visitor->places = places;
	return pass->visitor->visit(pass->context, pass->visitor->placed ? placed : samples, count);
}

static int pair_block(void *context, const struct tick_block *block)
{
	((struct stream_pass *)context)->block = block;
	return stream_pass_feed(context, block->records, block->count);
}

static void restart_pass(void *context)
{
	struct stream_pass *pass = context;

	pass->paired = 0;
	pairing_reset(pass->pairing);
	pass->rejected.found = 0;
	pass->visitor->restart(pass->context);
}

static int scan_whole(const struct sample_source *source, const struct sample_visitor *visitor,
		      void *context)
{
	void (*restart)(void *) = visitor->restart ? restart_pass : NULL;
	struct stream_pass pass = { .source = source, .visitor = visitor, .context = context };
	int err;

	if (visitor->placed || visitor->places)
		err = stream_pass_open(&pass, place_samples, &pass) ?:
			      tick_scan(source, &(struct tick_visitor){ pair_block, restart },
					&pass);
	else
		err = stream_pass_open(&pass, visitor->visit, context) ?:
									 sample_source_scan(
										 source, &(struct stream_visitor){ stream_pass_feed, restart },
										 &pass);
	err = err ?: pairing_finish(pass.pairing);
	err = err   ?:
		      stream_keep_counts(source, pairing_unpaired(pass.pairing),
					 pass.rejected.found);
	return stream_pass_close(&pass, err);
}

int trace_scan_samples(const struct sample_source *source, const struct sample_visitor *visitor,
		       void *context)
{
	int err =
		visitor->helper_count ? trace_scan_shares(source, visitor, context) : SHARES_FAILED;

	return err == SHARES_FAILED ? scan_whole(source, visitor, context) : err;
}

size_t trace_kind_count(const struct input *input)
{
	return FT_EVENT_IDS;
}

struct sample_kind trace_kind(const struct input *input, unsigned int id)
{
	const struct event *event = &input->manifest.events.events[id];
	struct sample_kind kind = sample_kind_of_event(&input->manifest, event);

	kind.is_ipi = event->kind == EVENT_CPU_PAIR && event->stream == STREAM_MSG;
	kind.has_pid = !kind.is_value;
	return kind;
}
