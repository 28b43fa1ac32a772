// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <sys/param.h>

#include "core/sanitizer_skip.h"

#define MIN_STRIDE 8
#define MAX_STRIDE 4096
#define MIN_QUIET_RUN 24
/* No record passes this, so the next one is judged at once. */
#define NOT_QUIET UINT64_MAX
/* This covers any time, and one more latency on top of it cannot overflow. */
#define UNTIMED_MASK (UINT64_MAX >> 1)

void skipper_init(struct skipper *skipper)
{
	unsigned int shift = 0;

	while (shift <= MAX_CYCLES_SHIFT && 1U << shift < skipper->judge->settings.cycles_per_ns)
		shift++;
	skipper->cycles_shift = shift;
	skipper->stride = MIN_STRIDE;
	for (size_t cpu = 0; cpu < FT_MAX_CPUS; cpu++)
		skipper->quiet_above[cpu] = NOT_QUIET;
	for (unsigned int event = 0; event <= UINT8_MAX; event++) {
		skipper->untimed_mask[event] = is_timed(event) ? 0 : UNTIMED_MASK;
		skipper->cycles_per_unit[event] = is_timed(event);
	}
	skipper->cycles_per_unit[FT_RELEASE_LATENCY] = 1U << shift;
}

static inline void note_whether_quiet(struct skipper *skipper, uint8_t cpu)
{
	const struct time_judge *judge = skipper->judge;
	bool quiet = skipper->cycles_shift <= MAX_CYCLES_SHIFT && time_judge_is_calm(judge, cpu);

	skipper->quiet_above[cpu] = quiet ? judge->cpus[cpu].open_time : NOT_QUIET;
}

/*
 * Is asked about a quiet stretch's events, from the last one back, until it says that those before
 * can be skipped. The judge needs the last two timed records and, if @needs_lower, everything from
 * a SCHED_START that is known to be kept. @timed starts as 0.
 */
static bool is_first_needed(unsigned int event, size_t *timed, bool needs_lower)
{
	*timed += is_timed(event);
	return *timed >= 2 && (!needs_lower || event == FT_SCHED);
}

/* Empties one CPU's backlog. Its records are quiet, so judging them marks none and cannot fail. */
static void catch_up(struct skipper *skipper, uint8_t cpu)
{
	struct backlog *backlog = skipper->backlog;
	bool needs_lower = backlog->has_event[FT_SCHED] || backlog->has_event[FT_RELEASE_LATENCY];
	size_t at = skipper->latest[cpu], first = 0, timed = 0;

	/* The way back turns the links round. */
	while (at) {
		size_t earlier = backlog->link[at];

		backlog->link[at] = first;
		first = at;
		at = is_first_needed((uint8_t)backlog->entries[at], &timed, needs_lower) ? 0 :
											   earlier;
	}
	for (at = first; at; at = backlog->link[at])
		time_judge_record(skipper->judge, backlog->base + at, cpu,
				  (uint8_t)backlog->entries[at], backlog->entries[at] >> 8);
	skipper->latest[cpu] = 0;
	note_whether_quiet(skipper, cpu);
}

void skipper_begin(struct skipper *skipper, struct backlog *backlog)
{
	skipper->backlog = backlog;
	backlog->base = skipper->judge->judged - 1;
	memset(backlog->has_event, 0, sizeof(backlog->has_event));
}

void skipper_end(struct skipper *skipper)
{
	for (size_t cpu = 0; cpu < FT_MAX_CPUS; cpu++)
		if (skipper->latest[cpu])
			catch_up(skipper, cpu);
	skipper->backlog = NULL;
}

/*
 * Adds records to the backlog from place @at on, while they are quiet, and returns how many.
 * Inlined, this loop would run out of registers.
 */
static __attribute__((noinline)) size_t
put_off(struct skipper *skipper, const struct ft_record *records, size_t count, size_t at)
{
	const bool ties = skipper->judge->settings.ties_in_order;
	struct backlog *backlog = skipper->backlog;
	const size_t first = at;

	for (; at < first + count; at++, records++) {
		size_t event = records->event, cpu = records->cpu;
		uint64_t time = ft_time(records), above = skipper->quiet_above[cpu];
		uint64_t untimed = skipper->untimed_mask[event];

		if (((time + ties) | untimed) <= above)
			break;
		/* A time replaces the bar, and a latency raises it. */
		skipper->quiet_above[cpu] =
			(above & untimed) + time * skipper->cycles_per_unit[event];
		backlog->has_event[event] = true;
		backlog->entries[at] = time << 8 | event;
		backlog->link[at] = skipper->latest[cpu];
		skipper->latest[cpu] = at;
	}
	return at - first;
}

static int judge_now(struct skipper *skipper, const struct ft_record *record)
{
	struct time_judge *judge = skipper->judge;
	int err;

	if (skipper->latest[record->cpu])
		catch_up(skipper, record->cpu);
	err = time_judge_record(judge, judge->judged++, record->cpu, record->event,
				ft_time(record));
	note_whether_quiet(skipper, record->cpu);
	return err;
}

static int feed_backlog(struct skipper *skipper, const struct ft_record *records, size_t count)
{
	const struct ft_record *end = records + count;
	struct backlog *backlog = skipper->backlog;
	struct time_judge *judge = skipper->judge;
	int err = 0;

	if (judge->judged + count - backlog->base > BACKLOG_RECORDS) {
		skipper_end(skipper);
		skipper_begin(skipper, backlog);
	}
	while (records < end && !err) {
		if (skipper->quiet_above[records->cpu] != NOT_QUIET) {
			size_t quiet = put_off(skipper, records, end - records,
					       judge->judged - backlog->base);

			judge->judged += quiet;
			records += quiet;
		}
		if (records < end)
			err = judge_now(skipper, records++);
	}
	return err;
}

/* Returns the length of the quiet run that the vectors find here, and is done with its records. */
static size_t skip_quiet_run(struct skipper *skipper, const struct ft_record *records, size_t count)
{
	struct time_judge *judge = skipper->judge;
	struct quiet_run run = { .cpu = records->cpu, .cycles_shift = skipper->cycles_shift };
	size_t length, first, timed = 0;
	bool needs_lower;

	catch_up(skipper, run.cpu);
	run.time = skipper->quiet_above[run.cpu];
	if (run.time == NOT_QUIET)
		return 0;
	first = length = skipper->runs->quiet(records, count, &run);
	needs_lower = run.has_rule_3_events && judge->settings.cycles_per_ns > 0;
	while (first && !is_first_needed(records[--first].event, &timed, needs_lower))
		continue;
	for (size_t i = first; i < length; i++)
		time_judge_record(judge, judge->judged + i, run.cpu, records[i].event,
				  ft_time(&records[i]));
	note_whether_quiet(skipper, run.cpu);
	judge->judged += length;
	skipper->stride =
		length >= MIN_QUIET_RUN ? MIN_STRIDE : MIN(2 * skipper->stride, MAX_STRIDE);
	return length;
}

int skipper_feed(struct skipper *skipper, const struct ft_record *records, size_t count,
		 bool after_hole)
{
	struct time_judge *judge = skipper->judge;
	int err = 0;

	if (after_hole)
		judge->run_start = judge->judged;
	while (count && !err) {
		size_t skipped = 0, rest;

		if (judge->judged >= skipper->next_try) {
			if (skipper->runs->quiet && count >= MIN_QUIET_RUN)
				skipped = skip_quiet_run(skipper, records, count);
			if (skipped == count)
				break;
			skipper->next_try = judge->judged +
					    (skipper->runs->quiet ? skipper->stride : MAX_STRIDE);
		}
		rest = MIN(count - skipped, skipper->next_try - judge->judged);
		err = feed_backlog(skipper, records + skipped, rest);
		records += skipped + rest;
		count -= skipped + rest;
	}
	return err;
}
