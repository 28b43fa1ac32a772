// SPDX-License-Identifier: GPL-2.0-only
/* Gives the jobs of a stock kernel their numbers, periods and deadlines. */
#include <sys/param.h>

#include "core/stock_jobs.h"
#include "core/stock_thread.h"

#define FAR_OVERDUE_NS 100000000

void stock_jobs_add_missing(struct stock_thread *thread, int64_t count)
{
	struct thread *described = &thread->schedule->threads[thread->utid];

	count = MIN(MAX(count, 0), UINT32_MAX - described->missing_jobs);
	described->missing_jobs += count;
	thread->schedule->missing_jobs += count;
}

static bool has_reservation(const struct stock_thread *thread)
{
	return thread->policy == ST_POLICY_DEADLINE && thread->reservation[ST_DL_PERIOD];
}

/* @rhythm is the period for a job that has none of its own, or 0. */
static inline void set_deadline(const struct stock_thread *thread, struct job *job, int64_t rhythm)
{
	int64_t deadline;

	if (job->period == PERIOD_FROM_RHYTHM)
		job->period = rhythm ?: SCHEDULE_UNKNOWN;
	deadline = job->period;
	if (has_reservation(thread)) {
		job->period = thread->reservation[ST_DL_PERIOD];
		deadline = thread->reservation[ST_DL_DEADLINE];
	}
	job->deadline = deadline > 0 ? job->release + deadline : SCHEDULE_UNKNOWN;
}

/* Until when the open job is known not to have completed. Any sleep may be its completion. */
static int64_t open_until(const struct stock_thread *thread)
{
	const struct schedule *schedule = thread->schedule;

	if (thread->now.where == THREAD_ASLEEP || thread->now.sleep_due)
		return SCHEDULE_UNKNOWN;
	return MAX(schedule->end, schedule->watched_until);
}

/* A recorder that stopped for a job saw it awake, and the thread may have gone to sleep since. */
static int64_t open_until_the_end(const struct stock_thread *thread)
{
	if (open_until(thread) != SCHEDULE_UNKNOWN || !thread->schedule->watched_until)
		return open_until(thread);
	return thread->now.sleep_due ? thread->now.job_at_sleep.completion : thread->now.since;
}

bool stock_job_may_hang(const struct schedule *schedule, const struct job *job)
{
	const struct stock_thread *thread = schedule->builder->states[job->utid].stock;

	return thread && !job_completed(job) && job_has_deadline(job) &&
	       thread->now.where == THREAD_ASLEEP &&
	       schedule->end - MAX(job->deadline, thread->now.awaited) > FAR_OVERDUE_NS;
}

static int pass_on(struct stock_thread *thread, const struct job *ended, int64_t spacing)
{
	struct job job = *ended;
	struct thread *described = &thread->schedule->threads[thread->utid];

	set_deadline(thread, &job, thread->rhythm.period);
	if (ended->period == PERIOD_FROM_RHYTHM && job_completed(&job))
		stock_jobs_add_missing(
			thread, rhythm_skipped(&thread->rhythm, spacing, job_response(&job)));
	if (has_reservation(thread))
		described->cost = MIN(thread->reservation[ST_DL_RUNTIME], UINT32_MAX);
	if (job.period != SCHEDULE_UNKNOWN)
		described->period = job.period;
	job.number = ++thread->jobs_numbered;
	if (job.stuck)
		jobs_judge_open(thread->schedule, &job, open_until_the_end(thread));
	return jobs_pass_on(thread->schedule, &job);
}

int stock_jobs_flush(struct stock_thread *thread)
{
	int err = 0;

	for (uint32_t i = 0; i < thread->held_count && !err; i++)
		err = pass_on(thread, &thread->held[i].job, thread->held[i].spacing);
	thread->held_count = 0;
	return err;
}

int stock_job_end(struct stock_thread *thread, const struct job *job, int64_t spacing)
{
	if (job->period == PERIOD_FROM_RHYTHM && spacing) {
		rhythm_add(&thread->rhythm, spacing, job_response(job));
		if (!thread->rhythm.is_settled && !has_reservation(thread)) {
			thread->held[thread->held_count++] = (struct held_job){ *job, spacing };
			return 0;
		}
	}
	return stock_jobs_flush(thread) ?: pass_on(thread, job, spacing);
}

/* An unsettled period could make up a miss, so it counts only for a job that is far overdue. */
static int peek(const struct stock_thread *thread, open_job_visitor *visit)
{
	const struct schedule_builder *builder = thread->schedule->builder;
	bool is_open = thread->now.has_job && thread->losses == builder->losses;
	int err = 0;

	for (uint32_t i = 0; i < thread->held_count + is_open && !err; i++) {
		bool is_held = i < thread->held_count;
		struct job job = is_held ? thread->held[i].job : thread->now.job;
		int64_t until = is_held ? SCHEDULE_UNKNOWN : open_until(thread);
		bool is_far_overdue = until - job.release - thread->rhythm.period > FAR_OVERDUE_NS;

		set_deadline(thread, &job,
			     thread->rhythm.is_settled || is_far_overdue ? thread->rhythm.period :
									   0);
		job.number = thread->jobs_numbered + i + 1;
		if (jobs_judge_open(thread->schedule, &job, until))
			err = visit(builder->context, &job, until);
	}
	return err;
}

int stock_jobs_peek(const struct schedule *schedule, open_job_visitor *visit)
{
	int err = 0;

	for (size_t utid = 0; utid < schedule->thread_count && !err; utid++)
		if (schedule->builder->states[utid].stock)
			err = peek(schedule->builder->states[utid].stock, visit);
	return err;
}
