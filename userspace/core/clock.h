/* SPDX-License-Identifier: GPL-2.0-only */
/* The clock behind overhead timestamps. */
#ifndef PREEN_CORE_CLOCK_H
#define PREEN_CORE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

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
	return clock->hz > 0 && clock->hz < 200e6;
}

#endif
