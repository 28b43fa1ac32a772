// SPDX-License-Identifier: GPL-2.0-only
/*
 * Decides from a stock kernel's facts when a real-time thread's jobs are released and complete. The
 * rules are in docs/jobs.md. A job is given up if records were lost while it was open, or if its
 * thread turns up where the records so far cannot have put it.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "core/stock_thread.h"

/* Larger words are garbage. Sums of smaller ones cannot overflow. */
#define LARGEST_NS (INT64_MAX >> 2)
#define DRIFT_STEP_NS 2000

static void abandon_job(struct stock_thread *thread)
{
	thread->schedule->abandoned_jobs += thread->now.has_job;
	thread->schedule->threads[thread->utid].lacks_jobs |= thread->now.has_job;
	thread->now.has_job = false;
}

static void lose_track(struct stock_thread *thread)
{
	abandon_job(thread);
	thread->now = (struct stock_present){ 0 };
}

/* The open job, if it completed at @time. A thread that is off its CPU completed when it left. */
static __attribute__((noinline)) void job_until(const struct stock_present *now, int64_t time,
						struct job *job)
{
	*job = now->job;
	job->completion = now->where == THREAD_RUNNING ? time : now->since;
	job->exec_time += job->completion - now->since;
}

/* @job is a copy of the open one. */
static int end_job(struct stock_thread *thread, const struct job *job, int64_t spacing)
{
	if (!thread->now.has_job)
		return 0;
	/* A thread that has not run since its release cannot have completed anything. */
	if (job_completed(job) && (job->first_run == SCHEDULE_UNKNOWN || job_response(job) < 0)) {
		abandon_job(thread);
		return 0;
	}
	thread->now.has_job = false;
	return stock_job_end(thread, job, spacing);
}

static void begin_job(struct stock_thread *thread, int64_t release, int64_t period,
		      const struct st_record *record)
{
	struct stock_present *now = &thread->now;

	now->has_job = true;
	now->has_left = now->woke_early = false;
	now->ran_on = now->where == THREAD_RUNNING;
	now->job = (struct job){ .release = MIN(release, (int64_t)record->time),
				 .period = period,
				 .first_run = SCHEDULE_UNKNOWN,
				 .completion = SCHEDULE_UNKNOWN,
				 .utid = thread->utid,
				 .found_due = now->ran_on,
				 .cpu = now->where == THREAD_UNSEEN ? record->cpu : now->cpu };
	if (now->ran_on)
		now->job.first_run = now->since = (int64_t)record->time;
}

/* Timers. */

/* The job @done is over, and the next was due at @due. */
static int release_by_timer(struct stock_thread *thread, const struct job *done, int64_t due,
			    int64_t interval, const struct st_record *record)
{
	struct stock_present *now = &thread->now;
	int err;

	/* Waiting again for a time that has had its job releases no other. */
	if (due <= now->last_release)
		return 0;
	err = end_job(thread, done, now->last_release ? due - now->last_release : 0);
	begin_job(thread, due, interval ?: PERIOD_FROM_RHYTHM, record);
	now->last_release = due;
	thread->is_timed = true;
	return err;
}

static struct own_timer *find_timer(struct stock_present *now, uint32_t id)
{
	struct own_timer *timer;

	for (timer = now->timers; timer < now->timers + OWN_TIMERS; timer++)
		if (timer->id == id)
			return timer;
	timer = &now->timers[now->timer_count++ % OWN_TIMERS];
	*timer = (struct own_timer){ .id = id };
	return timer;
}

/* When the next of the timers that can release the thread is due, or 0 if none is set. */
static int64_t next_due(const struct stock_present *now)
{
	int64_t due = now->sleep_due;

	for (const struct own_timer *timer = now->timers; timer < now->timers + OWN_TIMERS; timer++)
		if (timer->has_released && !timer->is_spent && (!due || timer->due < due))
			due = timer->due;
	return due;
}

static int spend_expiry(struct stock_thread *thread, struct own_timer *timer,
			const struct st_record *record)
{
	struct job done;

	job_until(&thread->now, (int64_t)record->time, &done);
	timer->is_spent = timer->has_released = true;
	return release_by_timer(thread, &done, timer->due, timer->interval, record);
}

static int end_sleep(struct stock_thread *thread, int64_t due, const struct st_record *record)
{
	struct stock_present *now = &thread->now;

	/* The thread has set this timer unseen. */
	if (now->sleep_due != due)
		abandon_job(thread);
	now->sleep_due = 0;
	return release_by_timer(thread, &now->job_at_sleep, due, 0, record);
}

static int on_timer_fired(struct stock_thread *thread, const struct st_record *record)
{
	struct stock_present *now = &thread->now;
	struct own_timer *timer;

	thread->is_timed = true;
	if (!record->word)
		return 0;
	now->waking_at = (int64_t)record->time;
	now->timer_woke = true;
	if (st_detail_kind(st_detail(record)) == ST_TIMER_SLEEP)
		return end_sleep(thread, (int64_t)record->word, record);
	now->sleep_due = 0;
	timer = find_timer(now, st_detail(record));
	timer->due = (int64_t)record->word;
	timer->interval = now->next_interval;
	return spend_expiry(thread, timer, record);
}

/* 0 unless @due is whole intervals on. An imported trace's clock may drift against the timer's. */
static int64_t intervals_until(const struct own_timer *timer, int64_t due)
{
	int64_t step = due - timer->due, count = (step + timer->interval / 2) / timer->interval;

	return llabs(step - count * timer->interval) <= step / 1000 + DRIFT_STEP_NS ? count : 0;
}

/*
 * A thread that has overrun finds its timer expired, and does not sleep. All that shows is that the
 * timer is set again: by the kernel as the thread takes the expiry, or by the thread itself.
 */
static int on_timer_set(struct stock_thread *thread, const struct st_record *record)
{
	int64_t time = (int64_t)record->time, due = (int64_t)record->word;
	struct stock_present *now = &thread->now;
	struct own_timer *timer;
	bool goes_on, overran;
	int err = 0;

	now->waking_at = now->sleep_due = 0;
	if (st_detail_kind(st_detail(record)) == ST_TIMER_SLEEP) {
		now->sleep_due = due;
		job_until(now, time, &now->job_at_sleep);
		return 0;
	}
	timer = find_timer(now, st_detail(record));
	goes_on = timer->due && timer->due <= time && timer->due < due &&
		  timer->interval == now->next_interval &&
		  (timer->interval ? intervals_until(timer, due) > 0 : timer->has_released);
	overran = goes_on && !timer->is_spent;
	if (overran)
		err = spend_expiry(thread, timer, record);
	if (goes_on && timer->interval)
		stock_jobs_add_missing(thread, intervals_until(timer, due) - 1);
	timer->due = due;
	timer->interval = now->next_interval;
	timer->is_spent = false;
	if (!err && !overran && goes_on && !timer->interval && due <= time)
		err = spend_expiry(thread, timer, record);
	return err;
}

/*
 * A timer can wake its thread with no TIMER_FIRED: eBPF skips a probe that interrupts itself, the
 * timer's CPU may not be recorded, and a kernel may hide what happens on top of some tasks. It
 * counts if it came due during this sleep, and so lately that no whole job can have passed unseen.
 */
static int release_if_due(struct stock_thread *thread, const struct st_record *record)
{
	struct stock_present *now = &thread->now;
	int64_t time = (int64_t)record->time, period = thread->rhythm.period;

	if (now->where != THREAD_ASLEEP || now->how_it_left != ST_STATE_SLEEPING)
		return 0;
	if (now->sleep_due && now->sleep_due <= time) {
		if (record->type == ST_WAKING || time - now->sleep_due < period)
			return end_sleep(thread, now->sleep_due, record);
		lose_track(thread);
		thread->is_timed = true;
	}
	for (struct own_timer *timer = now->timers; timer < now->timers + OWN_TIMERS; timer++) {
		if (!timer->has_released || timer->is_spent || timer->due < now->since ||
		    timer->due > time)
			continue;
		if (record->type == ST_WAKING || time - timer->due < (timer->interval ?: period))
			return spend_expiry(thread, timer, record);
		lose_track(thread);
	}
	return 0;
}

/* SCHED_DEADLINE. */

static void release_by_replenishment(struct stock_thread *thread, int64_t due,
				     const struct st_record *record)
{
	int64_t period = thread->reservation[ST_DL_PERIOD];
	struct stock_present *now = &thread->now;

	/* Replenishments are timed by the scheduler's clock, so their spacing is not exact. */
	if (now->last_release && period)
		stock_jobs_add_missing(thread, (due - now->last_release + period / 2) / period - 1);
	begin_job(thread, due, SCHEDULE_UNKNOWN, record);
	now->last_release = now->replenished_at = due;
	now->yielded_until = 0;
	thread->is_timed = true;
}

static int on_yield(struct stock_thread *thread, const struct st_record *record)
{
	struct stock_present *now = &thread->now;
	int64_t time = (int64_t)record->time, due = time;
	struct job done;
	int err;

	job_until(now, time, &done);
	err = end_job(thread, &done, 0);
	thread->is_timed = true;
	now->yielded_until = (int64_t)record->word;
	if (now->yielded_until)
		return err;
	if (now->replenished_at)
		due = MIN(now->replenished_at + thread->reservation[ST_DL_PERIOD], time);
	release_by_replenishment(thread, due, record);
	return err;
}

/* Switches and wake-ups. */

/* For a record that only a running thread can have. */
static void expect_running(struct stock_thread *thread, const struct st_record *record)
{
	struct stock_present *now = &thread->now;

	if (now->where == THREAD_RUNNING && now->cpu == record->cpu)
		return;
	lose_track(thread);
	now->where = THREAD_RUNNING;
	now->since = (int64_t)record->time;
	now->cpu = record->cpu;
}

static int on_waking(struct stock_thread *thread, const struct st_record *record)
{
	struct stock_present *now = &thread->now;
	uint32_t waker = st_detail(record);
	bool may_be_timer = waker == st_make_detail(ST_HANDLER_VECTOR, ST_VECTOR_LOCAL_TIMER) ||
			    st_detail_kind(waker) == ST_HANDLER_DEVICE;
	int err = may_be_timer ? release_if_due(thread, record) : 0;

	now->waking_at = (int64_t)record->time;
	now->timer_woke = false;
	if (now->where != THREAD_ASLEEP || now->how_it_left != ST_STATE_LOCK_WAIT)
		now->sleep_due = 0;
	return err;
}

static int on_resume(struct stock_thread *thread, const struct st_record *record)
{
	struct stock_present *now = &thread->now;
	bool has_slept;
	int err = 0;

	if (now->where == THREAD_RUNNING || now->where == THREAD_READY)
		lose_track(thread);
	if (now->where == THREAD_ASLEEP && now->how_it_left == ST_STATE_SLEEPING)
		now->woke_early = thread->is_timed && now->job.first_run != SCHEDULE_UNKNOWN &&
				  (now->waking_at ?: (int64_t)record->time) < now->awaited;
	if (!now->waking_at)
		err = release_if_due(thread, record);
	/* A new thread has a RESUME too, but no WAKING. */
	has_slept = now->where == THREAD_ASLEEP ? now->how_it_left != ST_STATE_LOCK_WAIT :
						  now->waking_at != 0;
	if (has_slept && !thread->is_timed)
		begin_job(thread, MAX(now->waking_at ?: (int64_t)record->time, now->since),
			  SCHEDULE_UNKNOWN, record);
	if (now->has_job && now->ran_on && now->timer_woke && now->waking_at) {
		/* The timer fired as the thread was falling asleep, so the job has not run yet. */
		now->job.first_run = SCHEDULE_UNKNOWN;
		now->job.exec_time = 0;
		now->job.found_due = false;
		now->has_left = false;
	}
	now->where = THREAD_READY;
	now->waking_at = 0;
	return err;
}

static int on_switch_to(struct stock_thread *thread, const struct st_record *record)
{
	struct stock_present *now = &thread->now;
	int err = now->waking_at ? 0 : release_if_due(thread, record);
	bool is_released = now->has_job && now->job.first_run == SCHEDULE_UNKNOWN;

	if (now->where == THREAD_RUNNING || (now->where == THREAD_ASLEEP && !is_released))
		lose_track(thread);
	/* Its replenishment went unseen. */
	if (now->yielded_until && now->yielded_until <= (int64_t)record->time) {
		if ((int64_t)record->time - now->yielded_until < thread->reservation[ST_DL_PERIOD])
			release_by_replenishment(thread, now->yielded_until, record);
		else
			lose_track(thread);
	}
	if (now->job.first_run == SCHEDULE_UNKNOWN) {
		now->job.first_run = (int64_t)record->time;
		now->job.cpu = record->cpu;
	} else if (now->has_left) {
		now->job.preemptions++;
		now->job.migrations += record->cpu != now->cpu;
	}
	now->where = THREAD_RUNNING;
	now->since = (int64_t)record->time;
	now->cpu = record->cpu;
	now->ran_on = false;
	now->waking_at = 0;
	return err;
}

static int on_switch_away(struct stock_thread *thread, const struct st_record *record)
{
	struct stock_present *now = &thread->now;
	enum st_state how = st_state(record);
	bool is_ready = how == ST_STATE_RUNNABLE || how == ST_STATE_PREEMPTED;
	struct job job;

	expect_running(thread, record);
	job_until(now, (int64_t)record->time, &job);
	now->job.exec_time = job.exec_time;
	now->where = is_ready ? THREAD_READY : THREAD_ASLEEP;
	now->how_it_left = how;
	now->since = (int64_t)record->time;
	now->has_left = true;
	if (how == ST_STATE_SLEEPING)
		now->awaited = next_due(now);
	if (how == ST_STATE_SLEEPING && !now->sleep_due)
		now->job_at_sleep = job;
	/* A thread that was woken early, only to exit, had been waiting for its next release. */
	if (thread->schedule->builder->states[thread->utid].dead)
		return end_job(thread, now->woke_early ? &now->job_at_sleep : &job, 0) ?:
			       stock_jobs_flush(thread);
	if (!is_ready && how != ST_STATE_LOCK_WAIT && !thread->is_timed)
		return end_job(thread, &job, 0);
	return 0;
}

static int on_fact(struct stock_thread *thread, const struct st_record *record)
{
	struct stock_present *now = &thread->now;
	uint32_t detail = st_detail(record);
	int err = 0;

	if (record->type == ST_WAKING) {
		err = on_waking(thread, record);
	} else if (record->type == ST_TIMER_INTERVAL) {
		now->next_interval = (int64_t)record->word;
	} else if (record->type == ST_TIMER_SET) {
		int64_t interval = now->next_interval;

		expect_running(thread, record);
		now->next_interval = interval;
		err = on_timer_set(thread, record);
	} else if (record->type == ST_TIMER_FIRED) {
		err = on_timer_fired(thread, record);
	} else if (record->type == ST_DL_PARAM && detail < ST_DL_PARAMS) {
		/* The kernel clears them as the thread exits. */
		thread->reservation[detail] = (int64_t)record->word ?: thread->reservation[detail];
	} else if (record->type == ST_THROTTLE && detail == ST_THROTTLE_YIELD) {
		expect_running(thread, record);
		err = on_yield(thread, record);
	} else if (record->type == ST_REPLENISH && now->yielded_until) {
		release_by_replenishment(thread, (int64_t)record->word, record);
	} else if (record->type == ST_REPLENISH) {
		now->replenished_at = (int64_t)record->word;
	}
	if (record->type == ST_TIMER_SET || record->type == ST_TIMER_FIRED)
		now->next_interval = 0;
	return err;
}

/* The trace or the thread's real-time policy has ended, at @time. */
static int leave_unfinished(struct stock_thread *thread, int64_t time, bool may_be_stuck)
{
	struct job job;
	int err;

	job_until(&thread->now, time, &job);
	job.completion = SCHEDULE_UNKNOWN;
	job.stuck = may_be_stuck;
	err = end_job(thread, &job, 0) ?: stock_jobs_flush(thread);
	lose_track(thread);
	return err;
}

static int on_record(struct stock_thread *thread, const struct st_record *record, bool has_exited)
{
	if (st_is_fact(record))
		return record->word <= LARGEST_NS ? on_fact(thread, record) : 0;
	if (st_policy_is_real_time(st_policy(record)))
		thread->policy = st_policy(record);
	else if (!has_exited)
		return leave_unfinished(thread, (int64_t)record->time, false);
	if (record->type == ST_SWITCH_TO)
		return on_switch_to(thread, record);
	if (record->type == ST_SWITCH_AWAY)
		return on_switch_away(thread, record);
	return record->type == ST_RESUME ? on_resume(thread, record) : 0;
}

/* A thread can go to any CPU and be woken from any, so a loss on one concerns all threads. */
static void follow_loss(struct schedule_builder *builder, const struct st_record *record)
{
	bool begins = record->type == ST_LOSS_BEGIN;

	builder->losses++;
	builder->losing_cpus += begins - builder->is_losing[record->cpu];
	builder->is_losing[record->cpu] = begins;
}

static void catch_up_with_losses(const struct schedule_builder *builder,
				 struct stock_thread *thread)
{
	if (thread->losses == builder->losses)
		return;
	lose_track(thread);
	thread->losses = builder->losses;
}

int stock_jobs_feed(struct schedule *schedule, uint32_t utid, const struct st_record *record)
{
	struct schedule_builder *builder = schedule->builder;
	struct stock_thread **place = &builder->states[utid].stock, *thread = *place;

	if (record->type == ST_LOSS_BEGIN || record->type == ST_LOSS_END)
		follow_loss(builder, record);
	if (!utid || (!thread && !st_is_fact(record) && !st_policy_is_real_time(st_policy(record))))
		return 0;
	if (!thread) {
		thread = *place = calloc(1, sizeof(*thread));
		if (!thread)
			return -ENOMEM;
		thread->schedule = schedule;
		thread->utid = utid;
	}
	catch_up_with_losses(builder, thread);
	if (builder->losing_cpus) {
		thread->is_timed |= record->type == ST_TIMER_FIRED;
		return 0;
	}
	return on_record(thread, record, builder->states[utid].dead);
}

int stock_jobs_finish(struct schedule *schedule)
{
	int err = 0;

	for (size_t utid = 0; utid < schedule->thread_count && !err; utid++) {
		struct stock_thread *thread = schedule->builder->states[utid].stock;

		if (!thread)
			continue;
		catch_up_with_losses(schedule->builder, thread);
		err = leave_unfinished(thread, schedule->end, true);
	}
	return err;
}
