/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the two halves of a following pass share. follow.c keeps track of what each thread is doing,
 * and when that changes, blame.c finds the causes of the time since the last change.
 */
#pragma once

#include "analyze/explain/cpu_log.h"
#include "analyze/explain/follow.h"

/* What a thread did, from one change to the next. */
struct activity {
	enum cause
		cause; /* RUNNING, BLOCKED, THROTTLED, or DISPATCH for any time when it is ready */
	bool sleeps; /* or has yielded until its next period */
	struct culprit waker;
	int16_t priority;
	uint8_t cpu; /* where it ran, where it ran next, or where it was woken */
	bool goes_on;
};

/* A turn that has started. */
struct open_turn {
	struct open_turn *next; /* of the same thread */
	struct turn turn;
	struct segment growing; /* not passed on yet; it ends where the explained time does */
	int64_t timer_end; /* until then it waited for the timer on timer_cpu */
	uint8_t timer_cpu;
	bool has_begun; /* the activity in which it started is over */
	bool is_in_doubt; /* records were lost during the thread's present activity */
};

struct blame {
	struct cpu_log cpus[FT_MAX_CPUS];
	const struct survey *survey;
	bool stock;
	segment_sink *sink;
	void *context;
};

/* Explains @open up to @time, or to its end if that is earlier. Returns as the sink does. */
int blame_activity(const struct blame *blame, struct open_turn *open,
		   const struct activity *activity, int64_t time);
