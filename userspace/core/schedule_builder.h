/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of the schedule's builder remember while the records pass. */
#pragma once

#include "core/schedule.h"

/* A job that has been released, and has not completed. */
struct open_job {
	struct job job;
	bool has_left; /* a SWITCH_AWAY of it has come since its release */
	bool ran_on; /* it seems to have begun without a SWITCH_TO, as its task kept the CPU */
	uint8_t left_cpu;
};

/* A task that keeps its CPU this long after a completion has gone on with its next job. */
#define NEXT_JOB_NS 100000

struct thread_state {
	struct stock_thread *stock; /* NULL unless it has been real-time on a stock kernel */
	struct open_job *jobs; /* by number, and then by release */
	uint32_t job_count, job_room;
	uint32_t highest_job; /* the highest number that was released or completed; 0 before any */
	uint32_t latest_release; /* its number */
	uint32_t current_job; /* the jobs before this number are over, since this one has run */
	uint32_t released_job;
	uint32_t last_serial; /* of its latest slice, which was on last_cpu */
	/* When a job completed during that slice; SCHEDULE_UNKNOWN if none did. */
	int64_t completed_at;
	uint8_t last_cpu;
	uint8_t running_cpu;
	bool is_running; /* on running_cpu */
	bool blocked;
	bool is_leaving; /* a stock kernel's BLOCK was its latest record */
	bool dead;
};

/* A slice that has ended waits for the next one, since a later record may tell why it ended. */
struct cpu_slices {
	struct slice running, ended;
	bool is_running, has_ended;
};

#define SHORT_PIDS 65536
#define RECENT_PID_BITS 13

/* Of a thread that is not dead. */
struct recent_pid {
	uint32_t pid_plus_1; /* 0 if the entry is empty */
	uint32_t utid;
};

struct schedule_builder {
	struct schedule_visitor visitor;
	void *context;
	struct thread_state *states; /* by utid */
	size_t thread_room;
	size_t open_jobs; /* of all threads */
	/*
	 * The times of the latest two records, which tell how far the trace goes. A RELEASE does
	 * not count, since it is logged ahead and its time can lie beyond the end of the trace.
	 */
	int64_t latest_time, previous_time;
	uint32_t spare_utid; /* of a forgotten thread, whose namesake is the next such; or 0 */
	uint32_t switches;
	unsigned int cpu_count; /* no later CPU has had a slice */
	uint64_t losses; /* how often one has begun or ended */
	unsigned int losing_cpus;
	bool is_losing[FT_MAX_CPUS];
	struct cpu_slices cpus[FT_MAX_CPUS];
	struct recent_pid recent_pids[1 << RECENT_PID_BITS]; /* by a hash; spares most searches */
	uint32_t newest_by_short_pid[SHORT_PIDS];
};

/* Each returns as schedule_feed() does. */
int slices_feed(struct schedule *schedule, uint32_t utid, const struct st_record *record);
int slices_finish(struct schedule *schedule);
int jobs_feed(struct schedule *schedule, uint32_t utid, const struct st_record *record);
int jobs_finish(struct schedule *schedule);
int jobs_peek(const struct schedule *schedule, open_job_visitor *visit);
int lifetimes_finish(struct schedule *schedule);
int stock_jobs_feed(struct schedule *schedule, uint32_t utid, const struct st_record *record);
int stock_jobs_finish(struct schedule *schedule);
int stock_jobs_peek(const struct schedule *schedule, open_job_visitor *visit);
/* Decides whether @job, which is open until then, is stuck. Returns whether the user wants it. */
bool jobs_judge_open(const struct schedule *schedule, struct job *job, int64_t open_until);
/* Counts @job, and gives it to the visitor. */
int jobs_pass_on(struct schedule *schedule, struct job *job);

/* Gives @job the deadline that the user has chosen, and returns whether the user wants the job. */
bool job_apply_choice(const struct schedule *schedule, struct job *job);

static inline int16_t record_priority(const struct st_record *record)
{
	return (int16_t)(st_is_stock(record) ? st_priority(record) : 0);
}
