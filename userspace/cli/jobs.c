// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>

#include "analyze/schedule/schedule.h"
#include "base/time_sort.h"
#include "base/common.h"
#include "base/message.h"
#include "cli/command.h"
#include "cli/options/input_args.h"
#include "render/table.h"

#define PREFETCHED_JOBS 16

enum key {
	SUMMARY = 256,
};

struct arguments {
	struct input_args inputs;
	enum table_format format;
	bool summary;
};

/* A thread's jobs stand from first to end in the report's order. */
struct task {
	int64_t pid;
	const struct thread *thread;
	size_t first, end;
};

struct report {
	ARRAY_OF(struct task) tasks; /* by pid */
	const struct job *jobs;
	ARRAY_OF(size_t) order; /* of the jobs: by task, then by release */
};

static int group_jobs(struct report *report, const struct schedule *schedule)
{
	size_t position = 0;

	report->jobs = schedule->jobs.items;
	array_for_each(thread, &schedule->threads)
		if (array_add(&report->tasks,
			      (struct task){ .pid = thread->pid, .thread = thread }))
			return -ENOMEM;
	if (array_reserve(&report->order, schedule->jobs.count))
		return -ENOMEM;
	array_for_each(job, &schedule->jobs)
		report->tasks.items[job->utid].end++;
	array_for_each(task, &report->tasks) {
		task->first = position;
		position += task->end;
		task->end = task->first;
	}
	array_for_each(job, &schedule->jobs)
		report->order.items[report->tasks.items[job->utid].end++] = job - report->jobs;
	return time_sort(report->tasks.items, report->tasks.count, sizeof(struct task));
}

/* The jobs of one task lie far apart. */
static const struct job *job_at(const struct report *report, const struct task *task, size_t i)
{
	const struct job *ahead =
		&report->jobs[report->order.items[MIN(i + PREFETCHED_JOBS, task->end - 1)]];

	__builtin_prefetch(&ahead->release);
	__builtin_prefetch(&ahead->migrations);
	return &report->jobs[report->order.items[i]];
}

static void put_task(struct table *table, const struct thread *thread)
{
	table_uint(table, thread->pid);
	table_text(table, thread->name[0] ? thread->name : NULL);
}

static const struct table_column job_columns[] = {
	{ .name = "pid" },	 { .name = "name" },	    { .name = "job" },
	{ .name = "period" },	 { .name = "response" },    { .name = "missed" },
	{ .name = "lateness" },	 { .name = "tardiness" },   { .name = "forced" },
	{ .name = "exec_time" }, { .name = "preemptions" }, { .name = "migrations" },
};

static void put_jobs(struct table *table, const struct report *report, const struct task *task)
{
	struct table_memo who = { 0 };

	for (size_t i = task->first; i < task->end; i++) {
		const struct job *job = job_at(report, task, i);

		if (!job_completed(job))
			continue;
		if (!table_recall(table, &who)) {
			put_task(table, task->thread);
			table_remember(table, &who);
		}
		table_uint(table, job->number);
		table_int_if(table, task->thread->period, task->thread->period);
		table_int(table, job_response(job));
		table_uint(table, job_missed(job));
		table_int(table, job_lateness(job));
		table_int(table, job_tardiness(job));
		table_uint(table, job->forced);
		table_int_if(table, job->exec_time != SCHEDULE_UNKNOWN, job->exec_time);
		table_uint(table, job->preemptions);
		table_uint(table, job->migrations);
	}
}

static const struct table_column summary_columns[] = {
	{ .name = "pid" },	    { .name = "name" },		 { .name = "period" },
	{ .name = "jobs" },	    { .name = "unfinished" },	 { .name = "missed" },
	{ .name = "max_response" }, { .name = "max_tardiness" }, { .name = "preemptions" },
	{ .name = "migrations" },
};

static void put_summary(struct table *table, const struct report *report, const struct task *task)
{
	uint64_t completed = 0, missed = 0, preemptions = 0, migrations = 0;
	int64_t response = 0, tardiness = 0;

	if (task->first == task->end && !task->thread->period)
		return;
	for (size_t i = task->first; i < task->end; i++) {
		const struct job *job = job_at(report, task, i);

		if (!job_completed(job))
			continue;
		completed++;
		missed += job_missed(job);
		response = MAX(response, job_response(job));
		tardiness = MAX(tardiness, job_tardiness(job));
		preemptions += job->preemptions;
		migrations += job->migrations;
	}
	put_task(table, task->thread);
	table_int_if(table, task->thread->period, task->thread->period);
	table_uint(table, completed);
	table_uint(table, task->end - task->first - completed);
	table_uint(table, missed);
	table_int_if(table, completed, response);
	table_int_if(table, completed, tardiness);
	table_uint(table, preemptions);
	table_uint(table, migrations);
}

static int print_report(const struct report *report, const struct arguments *arguments)
{
	struct table *table = arguments->summary ?
				      table_begin(stdout, arguments->format, summary_columns,
						  ARRAY_SIZE(summary_columns)) :
				      table_begin(stdout, arguments->format, job_columns,
						  ARRAY_SIZE(job_columns));

	if (!table)
		return -ENOMEM;
	for (size_t i = 0; i < report->tasks.count && !table_error(table); i++)
		(arguments->summary ? put_summary : put_jobs)(table, report,
							      &report->tasks.items[i]);
	return table_end(table);
}

static void explain(const struct schedule *schedule)
{
	schedule_note_absence(schedule, SCHEDULE_JOBS);
	if (schedule->unfinished_jobs)
		note("%" PRIu64 " of %zu jobs never completed in the trace",
		     schedule->unfinished_jobs, schedule->jobs.count);
}

static int report_jobs(struct input *inputs, const struct arguments *arguments)
{
	struct report report = { 0 };
	struct schedule schedule;
	int err = schedule_read(&schedule, inputs, arguments->inputs.count, SCHEDULE_JOBS);

	if (!err)
		err = group_jobs(&report, &schedule);
	if (!err)
		err = print_report(&report, arguments);
	if (!err)
		explain(&schedule);
	free(report.tasks.items);
	free(report.order.items);
	schedule_free(&schedule);
	return err;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct arguments *arguments = state->input;

	if (key == ARGP_KEY_INIT) {
		state->child_inputs[0] = &arguments->inputs;
		state->child_inputs[1] = &arguments->format;
	} else if (key == SUMMARY) {
		arguments->summary = true;
	} else {
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static int run(int argc, char **argv)
{
	static const struct argp_option options[] = {
		{ "summary", SUMMARY, NULL, 0, "A row for each task, not for each job", 0 },
		{ 0 },
	};
	static const struct argp_child children[] = { { .argp = &input_argp },
						      { .argp = &table_argp },
						      { 0 } };
	static const struct argp argp = {
		.options = options,
		.parser = parse_option,
		.doc = "Print the response time, lateness and preemptions of each completed job in a "
		       "LITMUS^RT schedule. Times are in ns.",
		.children = children,
	};
	struct arguments arguments = { 0 };
	struct input *inputs;
	int err;

	argp_parse(&argp, argc, argv, 0, NULL, &arguments);
	inputs = inputs_open(&arguments.inputs);
	if (!inputs)
		return STATUS_FAILURE;
	err = report_jobs(inputs, &arguments);
	inputs_close(inputs, arguments.inputs.count);
	return status_of(err);
}

COMMAND(jobs, .name = "jobs", .summary = "Show response times and deadline misses, job by job",
	.run = run);
