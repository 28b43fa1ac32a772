/* SPDX-License-Identifier: GPL-2.0-only */
/* What the sched_trace streams of some inputs say: who ran when, and how each job fared. */
#ifndef PREEN_ANALYZE_SCHEDULE_SCHEDULE_H
#define PREEN_ANALYZE_SCHEDULE_SCHEDULE_H

#include "base/array.h"
#include "input/input.h"

/* Threads are always read; of the rest, only what is asked for. */
enum schedule_part {
	SCHEDULE_THREADS = 0,
	SCHEDULE_SLICES = 1,
	SCHEDULE_JOBS = 2,
	SCHEDULE_WAKEUPS = 4,
};

#define SCHEDULE_UNKNOWN (-1)

/* All times are ns of CLOCK_MONOTONIC. */
struct thread {
	int64_t first_seen; /* SCHEDULE_UNKNOWN if only its name or parameters are there */
	int64_t last_seen;
	/* No thread spans two. NULL in bare files, which are one run. */
	const struct input *capture;
	uint32_t pid;
	uint32_t tgid; /* 0 if unknown */
	uint32_t cost;
	uint32_t period; /* 0 if unknown, and then so is the cost */
	uint32_t namesake; /* the utid of an earlier thread with the same low 16 bits of pid */
	char name[ST_NAME_SIZE + 1]; /* its last one: any bytes, and empty if unknown */
};

/* From a SWITCH_TO to its SWITCH_AWAY. */
struct slice {
	int64_t start;
	int64_t duration; /* SCHEDULE_UNKNOWN if it still ran when its CPU's trace ended */
	uint32_t utid;
	uint32_t job;
	int16_t priority; /* 0 where the source records none */
	uint8_t cpu;
	uint8_t end_state; /* an enum st_state; ST_STATE_END if unknown */
};

struct job {
	int64_t release;
	int64_t deadline;
	int64_t completion; /* SCHEDULE_UNKNOWN if it never completed */
	int64_t exec_time; /* SCHEDULE_UNKNOWN where the kernel's figure cannot be true */
	uint32_t utid : 31;
	uint32_t forced : 1;
	uint32_t number;
	uint32_t preemptions;
	uint32_t migrations;
};

struct wakeup {
	int64_t time;
	uint32_t utid;
	int16_t priority;
	uint8_t cpu;
};

struct schedule {
	ARRAY_OF(struct thread) threads; /* indexed by utid; 0 is the idle task, as in Perfetto */
	/* Each in the order of its first member. */
	ARRAY_OF(struct slice) slices;
	ARRAY_OF(struct job) jobs;
	ARRAY_OF(struct wakeup) wakeups;

	size_t stream_count; /* 0 if no input has a schedule, which is no error */
	bool stock; /* from a kernel that knows no jobs */
	int64_t start, end; /* the first and the last record; both 0 if there is none */
	uint64_t invalid_records; /* of no known type, or with an impossible time */
	uint64_t unmatched_switches; /* a SWITCH_TO whose SWITCH_AWAY is lost gives no slice */
	uint64_t unfinished_jobs;
	uint32_t *newest_by_short_pid;
};

/* Reports its failures. Free the schedule either way. */
int schedule_read(struct schedule *schedule, struct input *inputs, size_t count,
		  unsigned int parts);
/* The same for the inputs that share @run, without a word on what their schedule has lost. */
int schedule_read_run(struct schedule *schedule, struct input *inputs, size_t count,
		      const struct input *run, unsigned int parts);
void schedule_free(struct schedule *schedule);

/* Tells the user, and returns true, if the inputs cannot hold those @parts. */
bool schedule_note_absence(const struct schedule *schedule, unsigned int parts);

/*
 * The utid behind the 16 bits of pid in an overhead record of @input at @time.
 * SCHEDULE_UNKNOWN if no thread has them, or if two that were alive then do.
 */
int64_t schedule_find_thread(const struct schedule *schedule, const struct input *input,
			     uint16_t short_pid, int64_t time);

/* One that still ran lasts as long as the schedule. */
static inline int64_t slice_end(const struct schedule *schedule, const struct slice *slice)
{
	return slice->duration < 0 ? schedule->end : slice->start + slice->duration;
}

static inline bool job_completed(const struct job *job)
{
	return job->completion != SCHEDULE_UNKNOWN;
}

/* The rest is for completed jobs. */

static inline int64_t job_response(const struct job *job)
{
	return job->completion - job->release;
}

static inline int64_t job_lateness(const struct job *job)
{
	return job->completion - job->deadline;
}

static inline bool job_missed(const struct job *job)
{
	return job_lateness(job) > 0;
}

static inline int64_t job_tardiness(const struct job *job)
{
	return job_missed(job) ? job_lateness(job) : 0;
}

#endif
