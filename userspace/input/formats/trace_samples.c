// SPDX-License-Identifier: GPL-2.0-only
/* Samples from overhead records: cleaned if need be, paired, and placed on the timeline. */
#include <errno.h>

#include "base/message.h"
#include "input/formats/trace.h"
#include "input/rejected.h"
#include "input/ticks.h"
#include "input/unknown_ids.h"

struct stream_pass {
	const struct sample_source *source;
	const struct sample_visitor *visitor;
	void *context;
	struct pairing *pairing;
	struct rejected_latencies rejected;
	uint64_t paired; /* how many records it has had */
	const struct tick_block *block; /* the one being paired, if samples are placed */
	int64_t place; /* of the latest kept sample, which stands in for those that have none */
};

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

static int pair_records(void *context, const void *records, size_t count)
{
	struct stream_pass *pass = context;
	uint64_t first = pass->paired;

	pass->paired += count;
	return trace_feed_pairing(pass->pairing, &pass->source->stream->parts, first, records,
				  count);
}

static int pair_block(void *context, const struct tick_block *block)
{
	((struct stream_pass *)context)->block = block;
	return pair_records(context, block->records, block->count);
}

static void restart_pass(void *context)
{
	struct stream_pass *pass = context;

	pass->paired = 0;
	pairing_reset(pass->pairing);
	pass->rejected.found = 0;
	pass->visitor->restart(pass->context);
}

static bool is_rejected_latency(void *rejected, uint64_t index, const struct ft_record *marked)
{
	return rejected_latencies_has(rejected, index, marked);
}

int trace_scan_samples(const struct sample_source *source, const struct sample_visitor *visitor,
		       void *context)
{
	const struct manifest *manifest = &source->input->manifest;
	void (*restart)(void *) = visitor->restart ? restart_pass : NULL;
	struct stream_info *stream = source->stream;
	struct stream_pass pass = { .source = source,
				    .visitor = visitor,
				    .context = context,
				    .rejected = { .input = source->input, .stream = stream } };
	const struct pairing_settings settings = {
		.all_tasks = source->options->all_tasks,
		.keep_interrupted = source->options->keep_interrupted,
		.ties_in_order = clock_allows_ties(&manifest->clock),
		.max_tasks = PAIRING_ALL_PIDS,
		.is_rejected_latency = is_rejected_latency,
		.finder = &pass.rejected,
		.latencies_are_true = stream->own_probes,
	};
	bool places = visitor->placed || visitor->places;
	int err;

	pass.pairing = places ? pairing_new(&manifest->events, &settings, place_samples, &pass) :
				pairing_new(&manifest->events, &settings, visitor->visit, context);
	if (!pass.pairing)
		return fail_errno(ENOMEM, "%s", source->input->path);
	if (places)
		err = tick_scan(source, &(struct tick_visitor){ pair_block, restart }, &pass);
	else
		err = sample_source_scan(source, &(struct stream_visitor){ pair_records, restart },
					 &pass);
	if (!err)
		err = pairing_finish(pass.pairing);
	if (!err)
		err = unknown_ids_keep(source->input, stream, pairing_unpaired(pass.pairing));
	pairing_free(pass.pairing);
	stream->latencies_not_found = stream->counters.implausible -
				      MIN(pass.rejected.found, stream->counters.implausible);
	return rejected_latencies_close(&pass.rejected) ?: err;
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
