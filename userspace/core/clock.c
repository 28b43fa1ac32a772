// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "core/clock.h"

/* The sanitizer marks a lone outlier, but not two in a row. */
#define LONGEST_OUTLIER 2
/* A step forward that is small even for a clock of 32 bits. */
#define SURELY_NEAR (UINT32_MAX / 256)

int64_t clock_place(const struct trace_clock *clock, int64_t ticks)
{
	static const struct clock_anchor zero;
	const struct clock_anchor *from = clock->anchor_count ? &clock->anchors[0] : &zero;
	const struct clock_anchor *to = &clock->anchors[1];
	double elapsed = (double)(int64_t)((uint64_t)ticks - from->ticks), ns;

	if (clock->anchor_count == 2 && to->ticks > from->ticks &&
	    to->monotonic_ns > from->monotonic_ns)
		ns = elapsed *
		     ((double)((uint64_t)to->monotonic_ns - (uint64_t)from->monotonic_ns) /
		      (double)(to->ticks - from->ticks));
	else
		ns = ticks_to_ns(elapsed, clock->hz);
	return (int64_t)((uint64_t)from->monotonic_ns + (uint64_t)llrint(ns));
}

void clock_reader_init(struct clock_reader *reader, const struct trace_clock *clock,
		       const struct event_table *events)
{
	*reader = (struct clock_reader){ .events = events };
	if (!clock->anchor_count)
		return;
	reader->bits = clock->bits;
	reader->started = true;
	reader->latest.time = clock->anchors[0].ticks & FT_TIME_MASK;
	reader->latest.ticks = (int64_t)clock->anchors[0].ticks;
	reader->trusted = reader->latest;
}

static uint64_t period_between(unsigned int bits, uint64_t from, uint64_t to)
{
	if (bits && bits <= FT_TIME_BITS)
		return 1ULL << bits;
	return 1ULL << ((from | to) >> 32 ? FT_TIME_BITS : 32);
}

/*
 * The signed step between two readings of a clock that wraps at @period. A step is taken as
 * backwards only within a sixteenth of the period, because long silences are common and time rarely
 * runs backwards.
 */
static int64_t step_between(uint64_t from, uint64_t to, uint64_t period)
{
	uint64_t back = period / 16;

	return (int64_t)((to - from + back) & (period - 1)) - (int64_t)back;
}

int64_t ticks_between(uint64_t from, uint64_t to)
{
	return (int64_t)((to - from) & (period_between(0, from, to) - 1));
}

static int64_t unwrap_carefully(struct clock_reader *reader, uint64_t time)
{
	const struct clock_reading *from = &reader->trusted;
	uint64_t period = period_between(reader->bits, from->time, time);
	int64_t step = step_between(from->time, time, period);
	bool near = step <= (int64_t)(period / 256) && -step <= (int64_t)(period / 256);

	if (!reader->started) {
		step = reader->epoch + (int64_t)time;
		near = reader->started = true;
	} else if (!near) {
		from = &reader->latest;
		step = step_between(from->time, time,
				    period_between(reader->bits, from->time, time));
	}
	reader->latest = (struct clock_reading){ time, (int64_t)((uint64_t)from->ticks + step) };
	if (near || ++reader->doubted > LONGEST_OUTLIER) {
		reader->trusted = reader->latest;
		reader->doubted = 0;
	}
	return reader->latest.ticks;
}

static inline int64_t unwrap(struct clock_reader *reader, uint64_t time)
{
	uint64_t step = time - reader->trusted.time;

	if (step > SURELY_NEAR || reader->doubted || !reader->started)
		return unwrap_carefully(reader, time);
	reader->trusted.time = reader->latest.time = time;
	reader->trusted.ticks = reader->latest.ticks =
		(int64_t)((uint64_t)reader->trusted.ticks + step);
	return reader->latest.ticks;
}

int64_t clock_reader_next(struct clock_reader *reader, const struct ft_record *record,
			  size_t following)
{
	unsigned int earlier = reader->latest_cpu == record->cpu ? reader->latest_event : FT_MARKED;

	if (record_has_time(reader->events, record)) {
		reader->latest_event = record->event;
		reader->latest_cpu = record->cpu;
		return unwrap(reader, ft_time(record));
	}
	for (size_t i = 1; i <= following && i <= CLOCK_LOOKAHEAD; i++) {
		if (record[i].cpu == record->cpu && record_has_time(reader->events, &record[i])) {
			struct clock_reader ahead = *reader;

			if (latency_follows(earlier, record[i].event))
				break;
			return unwrap(&ahead, ft_time(&record[i]));
		}
	}
	return reader->latest.ticks;
}
