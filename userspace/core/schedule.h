/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What one run's sched_trace records say: which threads there were, who ran when, and how each job
 * fared. The records are fed in time order. Slices and jobs are passed on as soon as they are
 * settled, and only the threads are kept. All times are ns of CLOCK_MONOTONIC.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <preen/sched_record.h>

#include "core/task_choice.h"

#define SCHEDULE_UNKNOWN (-1)
#define FIRST_ORDINARY_PRIORITY 100 /* lower numbers are real-time */

/* A thread is known by its index in the schedule, its utid, because pids are used again. */
struct thread {
	int64_t first_seen; /* SCHEDULE_UNKNOWN if only its name or parameters are there */
	int64_t last_seen;
	int64_t period; /* its latest; 0 if unknown */
	uint32_t pid;
	uint32_t tgid; /* 0 if unknown */
	uint32_t cost; /* see thread_has_cost() */
	uint32_t missing_jobs; /* that it had, but of which the trace shows no release */
	uint32_t namesake; /* the utid of an earlier thread with the same low 16 bits of pid */
	uint8_t partition; /* the CPU in its parameters */
	bool lacks_jobs; /* some of the abandoned ones are its own */
	char name[ST_NAME_SIZE + 1]; /* its latest: any bytes, and empty if unknown */
};

/* From a SWITCH_TO to its SWITCH_AWAY. */
struct slice {
	int64_t start;
	int64_t duration; /* SCHEDULE_UNKNOWN if it still ran when its CPU's trace ended */
	uint32_t serial; /* how many SWITCH_TO records came before its own */
	uint32_t utid;
	uint32_t job;
	int16_t priority; /* 0 where the source records none */
	uint8_t cpu;
	uint8_t end_state; /* an enum st_state; ST_STATE_END if unknown */
};

struct job {
	int64_t release;
	int64_t deadline; /* SCHEDULE_UNKNOWN if it has none, and then it cannot miss */
	int64_t period; /* see job_period() */
	int64_t first_run; /* SCHEDULE_UNKNOWN if it was not seen to start */
	int64_t completion; /* SCHEDULE_UNKNOWN if it never completed */
	int64_t exec_time; /* the kernel's figure; see job_exec_time() */
	uint32_t utid : 30;
	uint32_t stuck : 1; /* it never completed, though the trace shows that it should have */
	uint32_t forced : 1;
	uint32_t number;
	uint32_t preemptions;
	uint32_t migrations : 23;
	uint32_t found_due : 1; /* on a stock kernel: its thread went on to it without a sleep */
	uint32_t cpu : 8; /* where it first ran, or else where it was released */
};

struct wakeup {
	int64_t time;
	uint32_t utid;
	int16_t priority;
	uint8_t cpu;
};

/* Each is optional, and what nobody takes is not worked out. Non-zero ends the feed. */
struct schedule_visitor {
	/* Comes before the record takes effect. @time is 0 if it has none. */
	int (*record)(void *context, const struct st_record *record, int64_t time);
	/* The same for a record that has a time, once its thread is known. */
	int (*thread_record)(void *context, uint32_t utid, const struct st_record *record);
	/* One CPU's come in order. @next follows it there, and is NULL for the last. */
	int (*slice)(void *context, const struct slice *slice, const struct slice *next);
	/* A thread's completed jobs come as they complete, and its unfinished ones at any time. */
	int (*job)(void *context, const struct job *job);
	int (*other_job)(void *context, const struct job *job); /* one that is not chosen */
	int (*wakeup)(void *context, const struct wakeup *wakeup);
	/*
	 * A thread has exited, and its jobs have been passed on. If this returns true, a later
	 * thread gets its utid, so that memory does not grow. It cannot go with slices.
	 */
	bool (*forgets)(void *context, uint32_t utid);
	bool follows_cpus; /* schedule_find_cpu() will be asked, even if no slice is taken */
};

struct schedule {
	struct thread *threads; /* utid 0 is the idle task, as in Perfetto */
	size_t thread_count;
	int64_t start, end; /* the first and the latest record; both 0 if there is none */
	int64_t system_release; /* when the task set was first released together; 0 if never */
	bool stock; /* from a kernel that logs no jobs, so that they follow from its facts */
	bool has_facts;
	uint64_t invalid_records; /* of no known type or time; whoever feeds it counts these */
	uint64_t unmatched_switches; /* a SWITCH_TO whose SWITCH_AWAY is lost gives no slice */
	uint64_t completed_jobs, stuck_jobs, unfinished_jobs; /* each job is one of these */
	uint64_t sleeping_jobs; /* chosen, unfinished, and asleep with no timer left to wake them */
	uint64_t missing_jobs; /* of all threads */
	/*
	 * The missing jobs that have a COMPLETION. LITMUS^RT logs no release for a job that is due
	 * already, so these are no sign of lost records.
	 */
	uint64_t unlogged_releases;
	/* The caller sets this if the recording is known to have lost records. */
	bool lost_records;
	/* The caller may set this to a time until which no record is still to come. */
	int64_t watched_until;
	uint64_t abandoned_jobs; /* a stock kernel's, which a gap in the records cut */
	uint64_t wild_exec_times; /* far above their job's response time */
	/* These two are optional, and are set between schedule_begin() and the first record. */
	const struct task_choice *choice; /* which jobs the visitor gets, and with what deadlines */
	const struct schedule *roster; /* an earlier pass, so that a thread goes by its last name */
	struct lifetime *lifetimes; /* for schedule_find_thread() */
	struct schedule_builder *builder; /* NULL once it is finished */
};

/* These return 0, -ENOMEM or what a visitor did. Free the schedule whatever they return. */
int schedule_begin(struct schedule *schedule, const struct schedule_visitor *visitor,
		   void *context);
/* @pid is the whole pid, of which a NAME holds only a part. */
int schedule_feed(struct schedule *schedule, const struct st_record *record, uint32_t pid,
		  int64_t time);
/*
 * Shows the jobs that have not been passed on, as they would be if the trace ended here. Each is
 * known not to have completed by @open_until, which may be SCHEDULE_UNKNOWN.
 */
typedef int open_job_visitor(void *context, const struct job *job, int64_t open_until);
int schedule_peek(const struct schedule *schedule, open_job_visitor *visit);
/* Passes on the slices that still run and the jobs that never completed. */
int schedule_finish(struct schedule *schedule);
void schedule_free(struct schedule *schedule);

/*
 * The utid behind the 16 bits of pid in an overhead record at @time. SCHEDULE_UNKNOWN if no thread
 * has them, or if two that were alive then do.
 */
int64_t schedule_find_thread(const struct schedule *schedule, uint16_t short_pid, int64_t time);

/* Whether @task, as a user gives it, matches any thread. */
bool schedule_has_task(const struct schedule *schedule, const char *task);

/*
 * When all records up to @time have been fed and no later one: the CPU that runs the task with
 * these 16 bits of pid. SCHEDULE_UNKNOWN unless there is exactly one.
 */
int schedule_find_cpu(const struct schedule *schedule, uint16_t short_pid, int64_t time);

/* Once the schedule is finished: SCHEDULE_UNKNOWN where the kernel's figure cannot be true. */
int64_t job_exec_time(const struct schedule *schedule, const struct job *job);

/* With a roster, it has the name that it will end with. */
static inline const struct thread *schedule_final_thread(const struct schedule *schedule,
							 uint32_t utid)
{
	const struct schedule *roster = schedule->roster;

	return &(roster && utid < roster->thread_count ? roster : schedule)->threads[utid];
}

/* One that still ran lasts as long as the schedule. */
static inline int64_t slice_end(const struct schedule *schedule, const struct slice *slice)
{
	return slice->duration < 0 ? schedule->end : slice->start + slice->duration;
}

/* Of a stock kernel's threads, only those under SCHED_DEADLINE have one. */
static inline bool thread_has_cost(const struct thread *thread)
{
	return thread->period && (thread->cost || !thread->tgid);
}

/* 0 if it has none. On LITMUS^RT, all of a thread's jobs have the thread's. */
static inline int64_t job_period(const struct job *job, const struct thread *thread)
{
	return job->period == SCHEDULE_UNKNOWN ? 0 : job->period ?: thread->period;
}

static inline bool job_completed(const struct job *job)
{
	return job->completion != SCHEDULE_UNKNOWN;
}

static inline bool job_has_deadline(const struct job *job)
{
	return job->deadline != SCHEDULE_UNKNOWN;
}

/* From its release until it first ran; SCHEDULE_UNKNOWN if it was not seen to. */
static inline int64_t job_wakeup(const struct job *job)
{
	return job->first_run == SCHEDULE_UNKNOWN ? SCHEDULE_UNKNOWN :
						    job->first_run - job->release;
}

/* Of the functions below, only job_missed() may be given a job that never completed. */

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
	return job_completed(job) ? job_has_deadline(job) && job_lateness(job) > 0 : job->stuck;
}

static inline int64_t job_tardiness(const struct job *job)
{
	return job_missed(job) ? job_lateness(job) : 0;
}
