// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>

#include "analyze/schedule/tasks.h"
#include "base/message.h"
#include "base/time_sort.h"

#define JOBS_AHEAD 2

/* While the schedule is read, the tasks go by utid. */
static int add_tasks(struct task_set *set)
{
	while (set->tasks.count < set->schedule.thread_count)
		if (array_add(&set->tasks, (struct task){ 0 }))
			return -ENOMEM;
	return 0;
}

static int take_job(void *context, const struct job *job)
{
	struct task_set *set = context;
	struct task *task;

	if (add_tasks(set))
		return -ENOMEM;
	task = &set->tasks.items[job->utid];
	task->has_deadline |= job_has_deadline(job);
	if (!job_completed(job)) {
		task->unfinished += !job->stuck;
		task->stuck += job->stuck;
		task->missed += job->stuck;
		return 0;
	}
	task->completed++;
	task->missed += job_missed(job);
	task->max_response = MAX(task->max_response, job_response(job));
	task->max_tardiness = MAX(task->max_tardiness, job_tardiness(job));
	task->preemptions += job->preemptions;
	task->migrations += job->migrations;
	if (!set->keeps_jobs)
		return 0;
	/* There are too many tasks for the processor to foresee where each writes next. */
	if (task->jobs.count + JOBS_AHEAD < task->jobs.capacity)
		__builtin_prefetch(&task->jobs.items[task->jobs.count + JOBS_AHEAD], 1);
	return array_add(&task->jobs, *job);
}

int task_set_read(struct task_set *set, const struct run *run, bool keeps_jobs)
{
	int err;

	*set = (struct task_set){ .run = run, .keeps_jobs = keeps_jobs };
	err = schedule_scan(&set->schedule, run, &(struct schedule_visitor){ .job = take_job }, set) ?:
		      add_tasks(set);
	for (size_t utid = 0; utid < set->tasks.count && !err; utid++) {
		struct task *task = &set->tasks.items[utid];

		task->thread = &set->schedule.threads[utid];
		task->pid = task->thread->pid;
		err = time_sort(task->jobs.items, task->jobs.count, sizeof(struct job));
	}
	return err ?: time_sort(set->tasks.items, set->tasks.count, sizeof(struct task));
}

void task_set_note_shortfalls(const struct task_set *set)
{
	const struct schedule *schedule = &set->schedule;
	uint64_t unfinished = 0, all = 0;

	array_for_each(task, &set->tasks) {
		unfinished += task->unfinished + task->stuck;
		all += task_job_count(task);
	}
	schedule_note_damage(schedule, set->run);
	note_no_jobs(schedule, set->run);
	if (!all && schedule->unfinished_jobs + schedule->completed_jobs)
		note("%s: the chosen tasks and CPUs have no jobs", set->run->name);
	if (unfinished)
		note("%s: %" PRIu64 " of %" PRIu64 " jobs never completed in the trace",
		     set->run->name, unfinished, all);
}

void task_set_free(struct task_set *set)
{
	array_for_each(task, &set->tasks)
		free(task->jobs.items);
	free(set->tasks.items);
	schedule_free(&set->schedule);
}
