// SPDX-License-Identifier: GPL-2.0-only
#include "render/job_tables.h"
#include "base/common.h"

static void put_name(struct table *table, const struct thread *thread)
{
	table_uint(table, thread->pid);
	table_text(table, thread->name[0] ? thread->name : NULL);
}

/* @input is NULL where there is no such column, here and below. */
static void put_jobs(struct table *table, const struct task_set *set, const struct task *task,
		     const char *input)
{
	struct table_memo who = { 0 };

	array_for_each(job, &task->jobs) {
		int64_t exec_time = job_exec_time(&set->schedule, job);

		if (!table_recall(table, &who)) {
			put_name(table, task->thread);
			table_remember(table, &who);
		}
		table_uint(table, job->number);
		table_int_if(table, job_period(job, task->thread), job_period(job, task->thread));
		table_int(table, job_response(job));
		table_int_if(table, job_has_deadline(job), job_missed(job));
		table_int_if(table, job_has_deadline(job), job_lateness(job));
		table_int_if(table, job_has_deadline(job), job_tardiness(job));
		table_uint(table, job->forced);
		table_int_if(table, exec_time != SCHEDULE_UNKNOWN, exec_time);
		table_uint(table, job->preemptions);
		table_uint(table, job->migrations);
		table_int(table, job->release);
		table_int_if(table, job_wakeup(job) != SCHEDULE_UNKNOWN, job_wakeup(job));
		if (input)
			table_text(table, input);
	}
}

static void put_task(struct table *table, const struct task_set *set, const struct task *task,
		     const char *input)
{
	const struct task_choice *choice = set->run->choice;
	bool is_chosen = !choice || (!choice->has_cpus && choice_has_task(choice, task->thread->pid,
									  task->thread->name));

	if (!task_job_count(task) && !(task->thread->period && is_chosen))
		return;
	put_name(table, task->thread);
	table_int_if(table, task->thread->period, task->thread->period);
	table_uint(table, task->completed);
	table_uint(table, task->unfinished);
	table_int_if(table, task->has_deadline || !task_job_count(task), (int64_t)task->missed);
	table_int_if(table, task->completed, task->max_response);
	table_int_if(table, task->completed && task->has_deadline, task->max_tardiness);
	table_uint(table, task->preemptions);
	table_uint(table, task->migrations);
	table_uint(table, task->thread->missing_jobs);
	if (input)
		table_text(table, input);
}

static int fill(struct table *table, const struct task_set *sets, size_t count,
		void (*put)(struct table *, const struct task_set *, const struct task *,
			    const char *))
{
	if (!table)
		return -ENOMEM;
	for (const struct task_set *set = sets; set < sets + count; set++)
		for (size_t i = 0; i < set->tasks.count && !table_error(table); i++)
			put(table, set, &set->tasks.items[i], count > 1 ? set->run->name : NULL);
	return table_end(table);
}

int write_jobs(FILE *out, enum table_format format, const struct task_set *sets, size_t count)
{
	static const struct table_column columns[] = {
		{ "pid", 0 },	   { "name", 0 },      { "job", 0 },	     { "period", 0 },
		{ "response", 0 }, { "missed", 0 },    { "lateness", 0 },    { "tardiness", 0 },
		{ "forced", 0 },   { "exec_time", 0 }, { "preemptions", 0 }, { "migrations", 0 },
		{ "release", 0 },  { "wakeup", 0 },    { "input", 0 },
	};

	return fill(table_begin(out, format, columns, ARRAY_SIZE(columns) - (count < 2)), sets,
		    count, put_jobs);
}

int write_tasks(FILE *out, enum table_format format, const struct task_set *sets, size_t count)
{
	static const struct table_column columns[] = {
		{ "pid", 0 },	       { "name", 0 },	       { "period", 0 },
		{ "jobs", 0 },	       { "unfinished", 0 },    { "missed", 0 },
		{ "max_response", 0 }, { "max_tardiness", 0 }, { "preemptions", 0 },
		{ "migrations", 0 },   { "missing", 0 },       { "input", 0 },
	};

	return fill(table_begin(out, format, columns, ARRAY_SIZE(columns) - (count < 2)), sets,
		    count, put_task);
}
