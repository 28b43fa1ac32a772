/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the builder remembers of a real-time thread on a stock kernel. stock_releases.c decides when
 * its jobs begin and end, and stock_jobs.c gives them their periods and passes them on.
 */
#pragma once

#include "core/rhythm.h"
#include "core/schedule_builder.h"

#define OWN_TIMERS 4

enum whereabouts {
	THREAD_UNSEEN,
	THREAD_RUNNING,
	THREAD_READY,
	THREAD_ASLEEP,
};

/* A timerfd, a POSIX timer or an itimer. */
struct own_timer {
	int64_t due, interval;
	uint32_t id;
	bool is_spent; /* that expiry has released a job */
	bool has_released; /* any has */
};

/* What a gap in the records makes worthless. */
struct stock_present {
	enum whereabouts where;
	enum st_state how_it_left;
	int64_t since; /* when it last came to a CPU or left one; or when its job began there */
	uint8_t cpu;

	bool has_job;
	bool has_left; /* a CPU, since the job began */
	bool ran_on; /* the job was released before the thread had left its CPU */
	struct job job; /* its execution time is up to @since */
	struct job job_at_sleep; /* as if it had completed as its latest sleep began */
	int64_t last_release; /* by a timer or a replenishment; 0 if there was none */

	int64_t sleep_due; /* of the timer that would end the present sleep, or 0 */
	int64_t awaited; /* when an own timer was next due as it last fell asleep, or 0 */
	bool woke_early; /* that sleep ended before then */
	int64_t waking_at; /* of a wake-up that has had no RESUME, or 0 */
	bool timer_woke; /* that wake-up was an own timer's */
	int64_t next_interval; /* of the timer in the next fact */
	struct own_timer timers[OWN_TIMERS];
	uint32_t timer_count;

	int64_t yielded_until; /* 0 unless it waits for a replenishment after a yield */
	int64_t replenished_at;
};

/* A completed job that waits for its thread's period to be known. */
struct held_job {
	struct job job;
	int64_t spacing;
};

struct stock_thread {
	struct schedule *schedule;
	uint32_t utid;
	uint32_t jobs_numbered;
	uint64_t losses; /* the builder's count, when the present was last valid */
	enum st_policy policy;
	bool is_timed; /* a timer or a replenishment has released it, so no other wake-up does */
	int64_t reservation[ST_DL_PARAMS];
	struct rhythm rhythm;
	struct held_job held[RHYTHM_SETTLING];
	uint32_t held_count;
	struct stock_present now;
};

/* A job's period while it is open, if the thread's rhythm is to give it one. */
#define PERIOD_FROM_RHYTHM 0

/*
 * Numbers @job and passes it on, now or once its period is known. @spacing is the time until the
 * next release, or 0 if that is unknown. A job that comes as stuck stays so only if its
 * deadline has passed. These two return as schedule_feed() does.
 */
int stock_job_end(struct stock_thread *thread, const struct job *job, int64_t spacing);
int stock_jobs_flush(struct stock_thread *thread);

void stock_jobs_add_missing(struct stock_thread *thread, int64_t count);
