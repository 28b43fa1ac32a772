// SPDX-License-Identifier: GPL-2.0-only
/* Finds the thread of each record, and hands the record on to the builders of slices and jobs. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "core/schedule_builder.h"

static int make_room(struct schedule *schedule)
{
	struct schedule_builder *builder = schedule->builder;
	size_t room = 2 * builder->thread_room + 16;
	struct thread *threads = reallocarray(schedule->threads, room, sizeof(*threads));
	struct thread_state *states = reallocarray(builder->states, room, sizeof(*states));

	schedule->threads = threads ?: schedule->threads;
	builder->states = states ?: builder->states;
	if (!threads || !states)
		return -ENOMEM;
	builder->thread_room = room;
	return 0;
}

/* Returns the utid of the new thread, or -ENOMEM. */
static int64_t add_thread(struct schedule *schedule, uint32_t pid)
{
	uint32_t *newest = &schedule->builder->newest_by_short_pid[pid % SHORT_PIDS];
	size_t utid = schedule->builder->spare_utid ?: schedule->thread_count;

	if (utid == schedule->builder->thread_room && make_room(schedule))
		return -ENOMEM;
	if (utid < schedule->thread_count)
		schedule->builder->spare_utid = schedule->threads[utid].namesake;
	else
		schedule->thread_count++;
	schedule->builder->states[utid] = (struct thread_state){ 0 };
	schedule->threads[utid] = (struct thread){ .first_seen = SCHEDULE_UNKNOWN,
						   .last_seen = SCHEDULE_UNKNOWN,
						   .pid = pid,
						   .namesake = *newest };
	return *newest = utid;
}

static void forget_thread(struct schedule *schedule, uint32_t utid)
{
	struct schedule_builder *builder = schedule->builder;
	struct thread *threads = schedule->threads;
	uint32_t *link = &builder->newest_by_short_pid[threads[utid].pid % SHORT_PIDS];

	while (*link != utid)
		link = &threads[*link].namesake;
	*link = threads[utid].namesake;
	builder->open_jobs -= builder->states[utid].job_count;
	free(builder->states[utid].jobs);
	free(builder->states[utid].stock);
	builder->states[utid] = (struct thread_state){ 0 };
	threads[utid] = (struct thread){ .pid = UINT32_MAX, .namesake = builder->spare_utid };
	builder->spare_utid = utid;
}

/* Returns as add_thread() does. */
static __attribute__((noinline)) int64_t find_thread(struct schedule *schedule, uint32_t pid)
{
	const struct thread *threads = schedule->threads;
	uint32_t utid = schedule->builder->newest_by_short_pid[pid % SHORT_PIDS];

	while (threads[utid].pid != pid && utid)
		utid = threads[utid].namesake;
	return threads[utid].pid != pid || schedule->builder->states[utid].dead ?
		       add_thread(schedule, pid) :
		       utid;
}

static inline struct recent_pid *recent_pid(struct schedule_builder *builder, uint32_t pid)
{
	return &builder->recent_pids[pid * 0x9e3779b1U >> (32 - RECENT_PID_BITS)];
}

static inline int64_t thread_for(struct schedule *schedule, uint32_t pid)
{
	struct recent_pid *recent = recent_pid(schedule->builder, pid);
	int64_t utid;

	if (__builtin_expect(recent->pid_plus_1 == pid + 1, 1))
		return recent->utid;
	utid = find_thread(schedule, pid);
	if (utid >= 0)
		*recent = (struct recent_pid){ pid + 1, utid };
	return utid;
}

int schedule_begin(struct schedule *schedule, const struct schedule_visitor *visitor, void *context)
{
	*schedule = (struct schedule){ .builder = calloc(1, sizeof(struct schedule_builder)) };
	if (!schedule->builder)
		return -ENOMEM;
	schedule->builder->visitor = *visitor;
	schedule->builder->context = context;
	return (int)add_thread(schedule, 0);
}

static void describe_thread(struct thread *thread, const struct st_record *record)
{
	if (record->type == ST_NAME) {
		memcpy(thread->name, record->name, ST_NAME_SIZE);
	} else {
		thread->cost = record->param.cost;
		thread->period = record->param.period;
		thread->partition = record->param.partition;
	}
}

static inline void note_sighting(struct schedule *schedule, struct thread *thread,
				 const struct st_record *record)
{
	if (!schedule->end)
		schedule->start = (int64_t)record->time;
	if (thread->first_seen == SCHEDULE_UNKNOWN)
		thread->first_seen = (int64_t)record->time;
	schedule->end = thread->last_seen = (int64_t)record->time;
	if (record->type == ST_SYS_RELEASE && !schedule->system_release)
		schedule->system_release = (int64_t)MIN(record->word, INT64_MAX / 4);
}

/* For a record that st_is_stock(). Returns whether it is the thread's last. */
static inline bool note_task_word(struct schedule *schedule, uint32_t utid,
				  const struct st_record *record)
{
	struct thread_state *state = &schedule->builder->states[utid];
	/* A dying task that blocks will run once more. */
	bool is_last = st_state_is_dead(st_state(record)) && record->type == ST_SWITCH_AWAY &&
		       !state->is_leaving;

	schedule->stock = true;
	schedule->has_facts |= st_policy(record) != ST_POLICY_UNKNOWN;
	schedule->threads[utid].tgid = st_tgid(record);
	state->dead = is_last;
	state->is_leaving = record->type == ST_BLOCK;
	return is_last;
}

static void end_thread(struct schedule *schedule, uint32_t utid)
{
	struct schedule_builder *builder = schedule->builder;

	recent_pid(builder, schedule->threads[utid].pid)->pid_plus_1 = 0;
	if (builder->visitor.forgets && utid && builder->visitor.forgets(builder->context, utid))
		forget_thread(schedule, utid);
}

int schedule_feed(struct schedule *schedule, const struct st_record *record, uint32_t pid,
		  int64_t time)
{
	const struct schedule_builder *builder = schedule->builder;
	const struct schedule_visitor *visitor = &builder->visitor;
	int err = visitor->record ? visitor->record(builder->context, record, time) : 0;
	int64_t utid = err ? err : thread_for(schedule, pid);
	bool is_stock = st_is_stock(record), is_last;

	if (err || utid < 0)
		return (int)utid;
	if (record->type <= ST_PARAM) {
		describe_thread(&schedule->threads[utid], record);
		return 0;
	}
	note_sighting(schedule, &schedule->threads[utid], record);
	is_last = is_stock && note_task_word(schedule, utid, record);
	if (visitor->thread_record)
		err = visitor->thread_record(builder->context, utid, record);
	if (!err && (visitor->slice || visitor->follows_cpus))
		err = slices_feed(schedule, utid, record);
	/* On a stock kernel, a thread's period follows from its jobs. */
	if (!err && (is_stock || st_is_fact(record)))
		err = stock_jobs_feed(schedule, utid, record);
	else if (!err && visitor->job)
		err = jobs_feed(schedule, utid, record);
	if (!err && visitor->wakeup && record->type == ST_RESUME)
		err = visitor->wakeup(
			builder->context,
			&(struct wakeup){ time, utid, record_priority(record), record->cpu });
	if (is_last)
		end_thread(schedule, utid);
	return err;
}

bool job_apply_choice(const struct schedule *schedule, struct job *job)
{
	const struct task_choice *choice = schedule->choice;
	const struct thread *thread;
	int64_t deadline;

	if (!choice)
		return true;
	thread = schedule_final_thread(schedule, job->utid);
	deadline = choice_deadline(choice, thread->pid, thread->name);
	if (deadline)
		job->deadline = job->release + MIN(deadline, INT64_MAX - job->release);
	return choice_has_cpu(choice, job->cpu) &&
	       choice_has_task(choice, thread->pid, thread->name);
}

static void free_builder(struct schedule *schedule)
{
	for (size_t utid = 0; schedule->builder && utid < schedule->thread_count; utid++) {
		free(schedule->builder->states[utid].jobs);
		free(schedule->builder->states[utid].stock);
	}
	if (schedule->builder)
		free(schedule->builder->states);
	free(schedule->builder);
	schedule->builder = NULL;
}

int schedule_peek(const struct schedule *schedule, open_job_visitor *visit)
{
	return jobs_peek(schedule, visit) ?: stock_jobs_peek(schedule, visit);
}

int schedule_finish(struct schedule *schedule)
{
	int err = slices_finish(schedule) ?: jobs_finish(schedule);

	err = err ?: stock_jobs_finish(schedule) ?: lifetimes_finish(schedule);
	free_builder(schedule);
	return err;
}

void schedule_free(struct schedule *schedule)
{
	free_builder(schedule);
	free(schedule->threads);
	free(schedule->lifetimes);
	*schedule = (struct schedule){ 0 };
}

bool schedule_has_task(const struct schedule *schedule, const char *task)
{
	for (size_t utid = 1; utid < schedule->thread_count; utid++)
		if (task_matches(task, schedule->threads[utid].pid, schedule->threads[utid].name))
			return true;
	return false;
}
