// SPDX-License-Identifier: GPL-2.0-only
/*
 * Pairs each RELEASE with the next COMPLETION of its thread and number, and counts what came
 * between. Numbers can repeat, so one COMPLETION may end several jobs.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "core/schedule_builder.h"
#include "core/stock_jobs.h"

/*
 * A kernel has a job or two of a task open at once. More pile up only where completions are lost,
 * and to bound the memory the older half of a thread's are then given up as unfinished.
 */
#define MAX_OPEN_JOBS 1024
#define MAX_OPEN_JOBS_WHEN_CROWDED 16
#define CROWDED 65536 /* open jobs of all threads */

#define WILD_EXCESS_NS 1000000000

int jobs_pass_on(struct schedule *schedule, struct job *job)
{
	struct schedule_builder *builder = schedule->builder;
	bool is_wanted = job_apply_choice(schedule, job);

	schedule->completed_jobs += job_completed(job);
	schedule->stuck_jobs += job->stuck;
	schedule->unfinished_jobs += !job_completed(job) && !job->stuck;
	schedule->sleeping_jobs += is_wanted && !job_completed(job) && !job->stuck &&
				   stock_job_may_hang(schedule, job);
	if (!is_wanted && builder->visitor.other_job)
		return builder->visitor.other_job(builder->context, job);
	return is_wanted && builder->visitor.job ? builder->visitor.job(builder->context, job) : 0;
}

/* Passes on @count of a thread's open jobs from @first on, and forgets them. */
static int pass_on(struct schedule *schedule, struct thread_state *state, size_t first,
		   size_t count)
{
	struct open_job *open = state->jobs + first;
	int err = 0;

	for (size_t i = 0; i < count && !err; i++)
		err = jobs_pass_on(schedule, &open[i].job);
	schedule->builder->open_jobs -= count;
	state->job_count -= count;
	if (first < state->job_count)
		memmove(open, open + count, (state->job_count - first) * sizeof(*open));
	return err;
}

static int make_room(struct schedule *schedule, struct thread_state *state)
{
	bool crowded = schedule->builder->open_jobs >= CROWDED;
	uint32_t room = MAX(2 * state->job_room, 2);
	struct open_job *jobs;

	if (state->job_count >= (crowded ? MAX_OPEN_JOBS_WHEN_CROWDED : MAX_OPEN_JOBS))
		return pass_on(schedule, state, 0, state->job_count / 2);
	jobs = reallocarray(state->jobs, room, sizeof(*jobs));
	if (!jobs)
		return -ENOMEM;
	state->jobs = jobs;
	state->job_room = room;
	return 0;
}

static void add_missing(struct schedule *schedule, uint32_t utid, int64_t count)
{
	schedule->threads[utid].missing_jobs += count;
	schedule->missing_jobs += count;
}

/*
 * A task numbers its jobs without gaps, so each number that a release skips is a missing job. A
 * release that comes out of order fills such a gap, and is taken off the count again.
 */
static void number_release(struct schedule *schedule, uint32_t utid, uint32_t number)
{
	struct thread_state *state = &schedule->builder->states[utid];
	bool is_repeat = number == state->latest_release;

	if (number > state->highest_job && state->highest_job)
		add_missing(schedule, utid, number - state->highest_job - 1);
	else if (number <= state->highest_job && !is_repeat && schedule->threads[utid].missing_jobs)
		add_missing(schedule, utid, -1);
	state->highest_job = MAX(state->highest_job, number);
	state->latest_release = number;
}

/* LITMUS^RT logs no release for a job that is due already when the one before it completes. */
static void number_completion(struct schedule *schedule, uint32_t utid, uint32_t number)
{
	struct thread_state *state = &schedule->builder->states[utid];

	state->current_job = MAX(state->current_job, number + 1);
	if (number <= state->highest_job || !state->highest_job)
		return;
	add_missing(schedule, utid, number - state->highest_job);
	schedule->unlogged_releases++;
	state->highest_job = number;
}

/* A task that is still on its CPU when its next job is due needs no switch to start it. */
static void run_on(const struct thread_state *state, struct open_job *open, int64_t time)
{
	if (!state->is_running || open->job.first_run != SCHEDULE_UNKNOWN)
		return;
	open->ran_on = true;
	open->job.first_run = time;
	open->job.cpu = state->running_cpu;
}

static void note_first_run(struct open_job *open, const struct st_record *record)
{
	struct job *job = &open->job;

	if (record->type == ST_SWITCH_TO && (job->first_run == SCHEDULE_UNKNOWN || open->ran_on)) {
		open->ran_on = false;
		job->first_run = (int64_t)record->time;
		job->cpu = record->cpu;
	} else if (record->type == ST_SWITCH_AWAY && open->ran_on) {
		/* The task was only on its way out. */
		if ((int64_t)record->time - job->first_run <= NEXT_JOB_NS)
			job->first_run = SCHEDULE_UNKNOWN;
		open->ran_on = false;
	}
}

static int release(struct schedule *schedule, uint32_t utid, const struct st_record *record)
{
	struct thread_state *state = &schedule->builder->states[utid];
	int err = state->job_count == state->job_room ? make_room(schedule, state) : 0;
	size_t place = state->job_count;

	if (err)
		return err;
	for (; place && state->jobs[place - 1].job.number > record->job; place--)
		state->jobs[place] = state->jobs[place - 1];
	state->jobs[place] =
		(struct open_job){ .job = { .release = (int64_t)record->time,
					    .deadline = (int64_t)MIN(record->word, INT64_MAX),
					    .first_run = SCHEDULE_UNKNOWN,
					    .completion = SCHEDULE_UNKNOWN,
					    .cpu = record->cpu,
					    .utid = utid,
					    .number = record->job } };
	number_release(schedule, utid, record->job);
	if (!state->job_count)
		run_on(state, state->jobs, (int64_t)record->time);
	state->job_count++;
	schedule->builder->open_jobs++;
	return 0;
}

static void follow(struct schedule *schedule, struct open_job *open, const struct st_record *record)
{
	struct job *job = &open->job;

	note_first_run(open, record);
	if (record->type == ST_SWITCH_AWAY) {
		open->has_left = true;
		open->left_cpu = record->cpu;
	} else if (record->type == ST_SWITCH_TO && open->has_left) {
		job->preemptions++;
		job->migrations += record->cpu != open->left_cpu;
	} else if (record->type == ST_COMPLETION) {
		job->completion = (int64_t)record->time;
		/* A store to one bit stalls the next read of its neighbours, so it is kept rare. */
		if (st_forced(record))
			job->forced = true;
		job->exec_time = (int64_t)st_exec_time(record);
		schedule->wild_exec_times += job->exec_time > job_response(job) + WILD_EXCESS_NS;
	}
}

int jobs_feed(struct schedule *schedule, uint32_t utid, const struct st_record *record)
{
	struct thread_state *state = &schedule->builder->states[utid];
	size_t first, end = state->job_count;

	if (record->type == ST_RELEASE)
		return release(schedule, utid, record);
	schedule->builder->previous_time = schedule->builder->latest_time;
	schedule->builder->latest_time = (int64_t)record->time;
	if (record->type == ST_COMPLETION)
		number_completion(schedule, utid, record->job);
	else if (record->type == ST_SWITCH_TO)
		state->current_job = MAX(state->current_job, record->job);
	if (record->type == ST_SWITCH_TO || record->type == ST_SWITCH_AWAY) {
		state->is_running = record->type == ST_SWITCH_TO;
		state->running_cpu = record->cpu;
	}
	while (end && state->jobs[end - 1].job.number > record->job)
		end--;
	for (first = end; first && state->jobs[first - 1].job.number == record->job; first--)
		follow(schedule, &state->jobs[first - 1], record);
	if (record->type == ST_COMPLETION && end < state->job_count &&
	    state->jobs[end].job.number == record->job + 1)
		run_on(state, &state->jobs[end], (int64_t)record->time);
	return record->type == ST_COMPLETION && first < end ?
		       pass_on(schedule, state, first, end - first) :
		       0;
}

/*
 * Until when a job is known not to have completed. That is unknown if its COMPLETION may just be
 * absent: a later job of its task has run, records were lost, or no completions were recorded.
 * It takes two records to show that the trace goes on, since one may have a wild time.
 */
static int64_t open_until(const struct schedule *schedule, const struct job *job)
{
	const struct thread_state *state = &schedule->builder->states[job->utid];

	if (schedule->lost_records || schedule->missing_jobs > schedule->unlogged_releases ||
	    (!schedule->completed_jobs && state->job_count > 1) || job->number < state->current_job)
		return SCHEDULE_UNKNOWN;
	return MAX(schedule->builder->previous_time, schedule->watched_until);
}

bool jobs_judge_open(const struct schedule *schedule, struct job *job, int64_t open_until)
{
	bool is_wanted = job_apply_choice(schedule, job);

	job->stuck = job_has_deadline(job) && job->deadline < open_until;
	return is_wanted;
}

int jobs_peek(const struct schedule *schedule, open_job_visitor *visit)
{
	const struct schedule_builder *builder = schedule->builder;
	int err = 0;

	for (size_t utid = 0; utid < schedule->thread_count; utid++) {
		for (size_t i = 0; i < builder->states[utid].job_count && !err; i++) {
			struct job job = builder->states[utid].jobs[i].job;
			int64_t until = open_until(schedule, &job);

			if (jobs_judge_open(schedule, &job, until))
				err = visit(builder->context, &job, until);
		}
	}
	return err;
}

int jobs_finish(struct schedule *schedule)
{
	struct thread_state *state = schedule->builder->states;
	int err = 0;

	for (size_t utid = 0; utid < schedule->thread_count && !err; utid++, state++) {
		if (!state->job_count)
			continue;
		for (size_t i = 0; i < state->job_count; i++)
			jobs_judge_open(schedule, &state->jobs[i].job,
					open_until(schedule, &state->jobs[i].job));
		err = pass_on(schedule, state, 0, state->job_count);
	}
	return err;
}

/* Kernels before 2016.1 leave garbage there. Some of it looks plausible, so all of it must go. */
int64_t job_exec_time(const struct schedule *schedule, const struct job *job)
{
	bool all_garbage = schedule->wild_exec_times >= 3 &&
			   schedule->wild_exec_times * 50 >= schedule->completed_jobs;
	/* The kernel can charge a job for time before its release, as PFAIR often does. */
	int64_t early = MIN(MAX(job->deadline - job->release, 0), WILD_EXCESS_NS);

	return all_garbage || !job->exec_time || job->exec_time > job_response(job) + early ?
		       SCHEDULE_UNKNOWN :
		       job->exec_time;
}
