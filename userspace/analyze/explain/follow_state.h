/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the files of a following pass share. follow.c keeps track of what each thread is doing, and
 * when that changes, blame.c finds the causes of the time since the last change. bookmarks.c lets a
 * later pass skip what it does not need.
 */
#pragma once

#include "analyze/explain/cpu_log.h"
#include "analyze/explain/follow.h"

/* What a thread did, from one change to the next. */
struct activity {
	/* RUNNING, BLOCKED, THROTTLED, or DISPATCH for any time when it is ready. */
	enum cause cause;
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

struct followed_thread {
	struct open_turn *first, *last;
	struct whereabouts where;
	uint64_t era; /* of its latest record; in a later one, the rest may be out of date */
	int16_t priority;
	bool is_asleep, is_throttled;
	bool is_woken; /* and no RESUME has followed yet */
	bool has_yielded; /* its throttling is a wait for the next period */
};

/* How far a pass has come. */
struct headway {
	int64_t time; /* of the latest record */
	uint64_t records;
	uint64_t era; /* from 1; a new one begins with each start and end of a loss */
	int64_t checkpoint; /* the time of the last multiple of LONG_WAIT_RECORDS */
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

/* What a pass knows between two instants, apart from its turns. */
struct bookmark {
	struct headway headway;
	struct followed_thread *threads;
	struct cpu_log cpus[FT_MAX_CPUS];
	cpu_handlers handlers[FT_MAX_CPUS];
};

/* How many records the next bookmark should have behind it; UINT64_MAX if there is no room. */
uint64_t bookmark_due(const struct follower *follower);

/* The last one before @time, or NULL. */
const struct bookmark *bookmark_before(const struct follower *follower, int64_t time);

/* These two return 0 or -ENOMEM. No turn may be open for the second. */
int bookmark_add(struct follower *follower, const struct headway *headway,
		 const struct followed_thread *threads, const struct cpu_log *cpus);
int bookmark_restore(const struct follower *follower, const struct bookmark *bookmark,
		     struct followed_thread *threads, struct cpu_log *cpus);
void bookmarks_free(struct follower *follower);
