/* SPDX-License-Identifier: GPL-2.0-only */
/* The clock behind overhead timestamps. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include <preen/record.h>

#include "core/events.h"

/* Both clocks, read at one moment. The ticks are not cut to the width of a timestamp. */
struct clock_anchor {
	uint64_t ticks;
	int64_t monotonic_ns;
};

struct trace_clock {
	double hz; /* for durations and rule 3; 0 if unknown */
	unsigned int bits; /* timestamps wrap at 2^bits */
	/*
	 * For placing timestamps beside the schedule's, which are CLOCK_MONOTONIC. That clock is
	 * slewed, so a capture has one anchor from before its records and, if it is complete,
	 * one from after them. Bare files have none.
	 */
	unsigned int anchor_count;
	struct clock_anchor anchors[2];
};

/* Neighbouring records can share a tick of a slow clock, and are in order all the same. */
static inline bool clock_allows_ties(const struct trace_clock *clock)
{
	return clock->hz > 0 && clock->hz < FT_SLOW_CLOCK_HZ;
}

/* A length of time. At an unknown rate it stays in ticks. */
static inline double ticks_to_ns(double ticks, double hz)
{
	return hz > 0 ? ticks / (hz / 1e9) : ticks;
}

/*
 * Where unwrapped @ticks lie on CLOCK_MONOTONIC. Without anchors the result counts from the clock's
 * own zero, and without a rate too it stays in ticks.
 */
int64_t clock_place(const struct trace_clock *clock, int64_t ticks);

/* Whether @from is in the last sixteenth of a clock of so many @bits, and @to in the first. */
static inline bool wraps_at(unsigned int bits, uint64_t from, uint64_t to)
{
	return from >> (bits - 4) == 15 && to >> (bits - 4) == 0;
}

/* From a sample's START to its END, over a wrap if need be. */
int64_t ticks_between(uint64_t from, uint64_t to);

struct clock_reading {
	uint64_t time; /* as in the record */
	int64_t ticks; /* unwrapped */
};

/* Unwraps the timestamps of one stream. A copy carries on from the same point. */
struct clock_reader {
	const struct event_table *events;
	unsigned int bits; /* 0 if only the timestamps can tell */
	int64_t epoch; /* the ticks of the wraps before the first timestamp */
	bool started;
	unsigned int doubted; /* records since a jump that may yet prove to be an outlier */
	struct clock_reading trusted, latest;
	uint8_t latest_event, latest_cpu;
};

static inline bool record_has_time(const struct event_table *events, const struct ft_record *record)
{
	return record->event != FT_MARKED && events->events[record->event].kind != EVENT_VALUE;
}

/*
 * Whether a latency between records with these ids was taken at the earlier one. LITMUS^RT writes
 * latencies as their handler starts, and the probes on stock kernels after its RELEASE pair.
 */
static inline bool latency_follows(unsigned int earlier, unsigned int later)
{
	return earlier == FT_END(FT_RELEASE) && later != FT_RELEASE;
}

/* How far clock_reader_next() looks ahead. */
#define CLOCK_LOOKAHEAD 16

void clock_reader_init(struct clock_reader *reader, const struct trace_clock *clock,
		       const struct event_table *events);

/*
 * The unwrapped ticks of the stream's next record; @following more can be read behind it. Single
 * values and marked records have no time of their own. They take that of their CPU's next record,
 * or the latest if there is none or latency_follows().
 */
int64_t clock_reader_next(struct clock_reader *reader, const struct ft_record *record,
			  size_t following);
