// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "input/ticks.h"
#include "base/common.h"

#define CHUNK 1024

/* Records wait here until those that the clock looks ahead to have come. */
struct tick_pass {
	const struct manifest *manifest;
	const struct stream_parts *parts;
	const struct tick_visitor *visitor;
	void *context;
	struct clock_reader clock;
	uint64_t first;
	size_t waiting;
	bool own_probes;
	struct ft_record previous; /* the last one visited */
	struct ft_record records[CHUNK + CLOCK_LOOKAHEAD];
	int64_t ticks[CHUNK + CLOCK_LOOKAHEAD];
};

/* The probes give a release both latencies, in this order. LITMUS^RT never does. */
static inline bool are_twins(const struct ft_record *first, const struct ft_record *second)
{
	return (first->event == FT_RELEASE_LATENCY || first->event == FT_MARKED) &&
	       second->event == FT_TIMER_LATENCY && ft_time(first) == ft_time(second) &&
	       ft_task_type(first) == ft_task_type(second) && first->seq + 1 == second->seq;
}

/*
 * preen's probes write a timer's latencies right after its RELEASE or TICK pair, and the next timer
 * of the same interrupt follows at once. LITMUS^RT writes them before the pair.
 */
static bool ends_same_timer(const struct tick_pass *pass, const struct ft_record *previous,
			    const struct ft_record *latency, bool has_next)
{
	if (previous->event == FT_END(FT_TICK))
		return pass->own_probes;
	if (previous->event != FT_END(FT_RELEASE))
		return are_twins(previous, latency);
	return ft_task_type(latency) == FT_TASK_REAL_TIME &&
	       (pass->own_probes || (has_next && are_twins(latency, latency + 1)));
}

/* Gives the latency at @index the time of its own timer, and the pid of the task that it woke. */
static void join_timer(struct tick_pass *pass, size_t index)
{
	struct ft_record *latency = &pass->records[index];
	const struct ft_record *previous = index ? latency - 1 : &pass->previous;

	if (!ends_same_timer(pass, previous, latency, index + 1 < pass->waiting) ||
	    previous->seq + 1 != latency->seq || previous->cpu != latency->cpu ||
	    record_has_time(&pass->manifest->events, latency))
		return;
	pass->ticks[index] = pass->ticks[index ? index - 1 : CHUNK - 1];
	/* In release 0.1.0 the probes left the pid at 0. */
	if (!ft_pid(latency) && previous->event != FT_END(FT_TICK))
		latency->stamp = ft_make_stamp(ft_time(latency), ft_pid(previous));
}

static void start_clock(struct tick_pass *pass, size_t part)
{
	const struct stream_parts *parts = pass->parts;

	if (part && parts->items[part].continues)
		return;
	clock_reader_init(&pass->clock, &pass->manifest->clock, &pass->manifest->events);
	if (pass->clock.started || !parts->count)
		return;
	pass->clock.bits = parts->has_wide_times ? FT_TIME_BITS : 0;
	pass->clock.epoch = parts->items[part].epoch;
}

static void unwrap_waiting(struct tick_pass *pass, size_t count)
{
	for (size_t i = 0; i < count;) {
		size_t part = part_at(pass->parts, pass->first + i);
		size_t end = MIN(part_end(pass->parts, part) - pass->first, pass->waiting);

		if (pass->first + i == part_first(pass->parts, part))
			start_clock(pass, part);
		for (; i < MIN(count, end); i++) {
			pass->ticks[i] =
				clock_reader_next(&pass->clock, &pass->records[i], end - i - 1);
			if (pass->records[i].event >= FT_RELEASE_LATENCY)
				join_timer(pass, i);
		}
	}
}

static int visit_waiting(struct tick_pass *pass, size_t count)
{
	const struct tick_block block = { pass->first, count, pass->records, pass->ticks };
	int err;

	unwrap_waiting(pass, count);
	err = pass->visitor->visit(pass->context, &block);
	pass->previous = pass->records[CHUNK - 1];
	pass->first += count;
	pass->waiting -= count;
	memmove(pass->records, pass->records + count, pass->waiting * sizeof(*pass->records));
	return err;
}

static int take_records(void *context, const void *block, size_t count)
{
	const struct ft_record *records = block;
	struct tick_pass *pass = context;
	int err = 0;

	while (count && !err) {
		size_t taken = MIN(count, ARRAY_SIZE(pass->records) - pass->waiting);

		memcpy(pass->records + pass->waiting, records, taken * sizeof(*records));
		pass->waiting += taken;
		records += taken;
		count -= taken;
		if (pass->waiting == ARRAY_SIZE(pass->records))
			err = visit_waiting(pass, CHUNK);
	}
	return err;
}

static void restart_pass(void *context)
{
	struct tick_pass *pass = context;

	pass->first = pass->waiting = 0;
	pass->previous = (struct ft_record){ 0 };
	pass->visitor->restart(pass->context);
}

int tick_scan(const struct sample_source *source, const struct tick_visitor *visitor, void *context)
{
	const struct stream_visitor reader = { take_records,
					       visitor->restart ? restart_pass : NULL };
	struct tick_pass pass = { .manifest = &source->input->manifest,
				  .parts = &source->stream->parts,
				  .visitor = visitor,
				  .context = context,
				  .own_probes = source->stream->own_probes };
	int err = sample_source_scan(source, &reader, &pass);

	return err ? err : visit_waiting(&pass, pass.waiting);
}

int64_t sample_place(const struct sample_source *source, const struct sample *sample,
		     const struct tick_block *block)
{
	return clock_place(&source->input->manifest.clock,
			   block->ticks[sample->last - block->first] -
				   ticks_between(sample->time, sample->end));
}
