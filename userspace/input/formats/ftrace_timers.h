/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What ftrace's timer events only imply: when a timer is due on the trace's clock, and its
 * interval. Both need the whole trace, so its events are given twice, and only the second answers
 * count.
 */
#pragma once

#include "base/array.h"
#include "input/formats/ftrace.h"

#define FTRACE_MOST_CLOCKS 8

struct ftrace_timer {
	uint64_t address;
	uint32_t user; /* 0; a thread's pid in the copy that holds only its use of the timer */
	uint32_t number;

	/* Its latest start and its latest expiry, in this pass. */
	unsigned int pass;
	uint32_t starter;
	int64_t started_at; /* 0 if it is not known to be running */
	int64_t own_due; /* on its own clock */
	bool has_expired; /* since that start */

	/* Of the starts that followed an expiry. */
	uint64_t restarts;
	uint64_t common_step; /* the greatest common divisor of the steps between due times */
	int64_t longest_lead; /* how long before it was due */

	/* For a replenishment timer. */
	uint32_t owner;
	uint32_t yielder; /* the thread that has started it by yielding */
	int64_t yielded_until; /* on its own clock; 0 unless a yield started it last */
	int64_t yield_steps, yield_steps_sum; /* those of one period, between two yields in a row */
	bool is_shared; /* a task that is not under SCHED_DEADLINE has started it */
};

/* From the time @from of a clock on, the trace's time is @offset ahead of it. */
struct ftrace_step {
	int64_t from, offset;
};

/* A clock that timers run on, such as CLOCK_REALTIME. Events do not say which is a timer's. */
struct ftrace_clock {
	/* The least that the trace's time has been ahead of it, allowing for drift. */
	int64_t bound;
	int64_t read_at;
	/* These follow the bound, and keep periods whole in between. */
	ARRAY_OF(struct ftrace_step) steps;
};

struct ftrace_timers {
	void *tree;
	uint32_t count;
	unsigned int pass;
	bool is_monotonic; /* the trace's clock is CLOCK_MONOTONIC, which is then the first here */
	struct ftrace_clock clocks[FTRACE_MOST_CLOCKS];
	size_t clock_count;
};

void ftrace_timers_begin_pass(struct ftrace_timers *timers, const char *trace_clock);

struct ftrace_timer *ftrace_timer_at(struct ftrace_timers *timers, uint64_t address);

/* These take every start and entry, and return when the timer is due, or 0 if that is unknown. */
int64_t ftrace_timer_start(struct ftrace_timers *timers, const struct ftrace_event *event);
int64_t ftrace_timer_expire(struct ftrace_timers *timers, const struct ftrace_event *event,
			    int64_t last_loss);

/* The interval with which the kernel restarts the timer for that thread; 0 if it does not. */
uint64_t ftrace_timer_interval(struct ftrace_timers *timers, uint64_t address, uint32_t pid);

/*
 * Takes every start of a replenishment timer. Returns its thread's period, or 0 if that is unknown.
 */
uint64_t ftrace_timer_note_yield(struct ftrace_timers *timers, const struct ftrace_event *start,
				 bool is_yield);
