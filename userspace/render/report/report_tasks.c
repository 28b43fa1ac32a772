// SPDX-License-Identifier: GPL-2.0-only
/* What the report says of tasks: who missed and why, a table, and the worst job of each. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/common.h"
#include "base/message.h"
#include "render/explain/explanation.h"
#include "render/plot/job_chart.h"
#include "render/report/sections.h"
#include "render/stats/summary_table.h"

#define MAX_TASKS_IN_OPENING 8
#define MAX_DRAWN_JOBS 64

static int compare_tasks(const void *left, const void *right)
{
	const struct reported_task *a = left, *b = right;

	return strcmp(a->task->thread->name, b->task->thread->name) ?:
		       a->run != b->run ? (a->run > b->run) - (a->run < b->run) :
					  (a->task > b->task) - (a->task < b->task);
}

static int add_tasks(struct report *report, const struct reported_run *run)
{
	const struct schedule *schedule = &run->set.schedule;
	const struct explanation **worst_by_utid =
		calloc(schedule->thread_count, sizeof(const struct explanation *));
	int err = 0;

	if (!worst_by_utid)
		return fail_errno(ENOMEM, "the report");
	array_for_each(worst, &run->worst.jobs)
		worst_by_utid[worst->job.utid] = worst;
	array_for_each(task, &run->set.tasks) {
		const struct explanation *worst = worst_by_utid[task->thread - schedule->threads];

		if (worst && !err)
			err = array_add(&report->tasks, (struct reported_task){ run, task, worst });
	}
	free(worst_by_utid);
	return err;
}

void report_read_tasks(struct report *report)
{
	static const struct explain_request request = { EXPLAIN_WORST, .number = 1,
							.looks_further = true,
							.keeps_segments = true };

	report->schedules = calloc(report->runs->count, sizeof(*report->schedules));
	if (!report->schedules)
		report_check(report, fail_errno(ENOMEM, "the report"));
	for (size_t i = 0; i < report->runs->count && !report->err; i++) {
		const struct run *run = &report->runs->items[i];
		struct reported_run *read = &report->schedules[i];

		report->err = task_set_read(&read->set, run, false)	       ?:
				      explain_run(&read->worst, run, &request) ?:
				      add_tasks(report, read);
	}
	if (report->tasks.count)
		qsort(report->tasks.items, report->tasks.count, sizeof(struct reported_task),
		      compare_tasks);
}

void report_free_tasks(struct report *report)
{
	for (size_t i = 0; report->schedules && i < report->runs->count; i++) {
		task_set_free(&report->schedules[i].set);
		explanations_free(&report->schedules[i].worst);
	}
	free(report->schedules);
	free(report->tasks.items);
}

/* Writes as HTML what @put says about the task's worst job in plain text. */
static void put_words(struct report *report, const struct reported_task *task,
		      void (*put)(FILE *, const struct explanations *, const struct explanation *))
{
	char *words = NULL;
	size_t size;
	FILE *plain = open_memstream(&words, &size);

	if (plain)
		put(plain, &task->run->worst, task->worst);
	if (!plain || fclose(plain))
		report_check(report, fail_errno(ENOMEM, "the report"));
	for (char *rest = words; rest;) {
		report_text(report, strsep(&rest, "\n"));
		fputc('\n', report->out);
	}
	free(words);
}

static struct culprit_label task_label(const struct reported_task *task)
{
	const struct explanations *run = &task->run->worst;

	return culprit_label(&run->schedule, &run->survey,
			     (struct culprit){ CULPRIT_TASK, task->worst->job.utid });
}

static void put_miss(struct report *report, const struct reported_task *task)
{
	report_finding(report, false);
	fprintf(report->out, "<a href=\"#task-%td\">", task - report->tasks.items);
	report_text(report, task_label(task).text);
	fprintf(report->out, "</a> missed %" PRIu64 " of %" PRIu64 " deadlines.\n<span>",
		task->task->missed, task->task->completed + task->task->stuck);
	put_words(report, task, put_verdict);
	put_words(report, task, put_main_cause);
	fputs("</span></p>\n", report->out);
}

void report_late_tasks(struct report *report, const struct reported_run *run)
{
	size_t late_tasks = 0, without_deadline = 0;
	uint64_t judged_jobs = 0;

	array_for_each(task, &report->tasks) {
		if (task->run != run)
			continue;
		without_deadline += !task->task->has_deadline;
		judged_jobs += task->task->has_deadline ? task->task->completed : 0;
		if (task->task->missed && late_tasks++ < MAX_TASKS_IN_OPENING)
			put_miss(report, task);
	}
	if (late_tasks > MAX_TASKS_IN_OPENING) {
		report_finding(report, false);
		fprintf(report->out, "More tasks that missed are in the table below: %zu.</p>\n",
			late_tasks - MAX_TASKS_IN_OPENING);
	}
	if (!late_tasks && judged_jobs) {
		report_finding(report, true);
		fprintf(report->out,
			"No job in the trace missed its deadline, of %" PRIu64
			" that had one and completed.</p>\n",
			judged_jobs);
	}
	if (!run->worst.jobs.count)
		fprintf(report->out, "<p>Deadlines cannot be judged: %s.</p>\n",
			run_has_schedule(run->set.run) ? "the schedule shows no jobs" :
							 "no schedule was recorded");
	if (without_deadline)
		fprintf(report->out,
			"<p>Tasks with no known deadline: %zu. --deadline gives them one.</p>\n",
			without_deadline);
}

static void put_microseconds(struct table *table, bool known, int64_t ns)
{
	table_real(table, known ? (double)ns / 1000 : NAN);
}

static void put_task_table(struct report *report)
{
	bool several = report->runs->count > 1;
	struct table_column columns[10] = { { .name = "task" }, { .name = "run" } };
	static const struct table_column figures[] = {
		{ "period", TIME_DECIMALS },
		{ "jobs", 0 },
		{ "missed", 0 },
		{ "max_response", TIME_DECIMALS },
		{ "max_tardiness", TIME_DECIMALS },
		{ "preemptions", 0 },
		{ "migrations", 0 },
		{ "main cause of the worst", 0 },
	};
	struct table *table;

	memcpy(columns + 1 + several, figures, sizeof(figures));
	table = table_begin(report->out, TABLE_HTML, columns, 1 + several + ARRAY_SIZE(figures));
	if (!table) {
		report_check(report, -ENOMEM);
		return;
	}
	array_for_each(reported, &report->tasks) {
		const struct task *task = reported->task;
		int64_t time;

		table_text(table, task_label(reported).text);
		if (several)
			table_text(table, reported->run->set.run->name);
		put_microseconds(table, task->thread->period, task->thread->period);
		table_uint(table, task_job_count(task));
		table_int_if(table, task->has_deadline, (int64_t)task->missed);
		put_microseconds(table, task->completed, task->max_response);
		put_microseconds(table, task->completed && task->has_deadline, task->max_tardiness);
		table_uint(table, task->preemptions);
		table_uint(table, task->migrations);
		table_text(table, cause_name(account_main_cause(&reported->worst->account, &time)));
	}
	report_check(report, table_end(table));
}

static void put_worst_job(struct report *report, const struct reported_task *task, bool draws)
{
	struct figure figure;

	fprintf(report->out, "<section id=\"task-%td\"><h3>", task - report->tasks.items);
	report_text(report, task_label(task).text);
	if (report->runs->count > 1) {
		fputs(" in ", report->out);
		report_text(report, task->run->set.run->name);
	}
	fputs("</h3>\n<p>", report->out);
	put_words(report, task, put_verdict);
	put_words(report, task, put_main_cause);
	fputs("</p>\n<pre>\n", report->out);
	put_words(report, task, put_parts);
	fputs("</pre>\n", report->out);
	if (draws && report_figure(report, &figure)) {
		plot_explanation(&figure, &task->run->worst, task->worst);
		report->err = figure_end(&figure, report->out, 0);
	}
	fputs("</section>\n", report->out);
}

void report_tasks(struct report *report)
{
	size_t shown = 0;

	if (!report->tasks.count)
		return;
	fputs("<h2>Tasks</h2>\n<p>Times are in µs. The maxima are over the jobs that completed.</p>\n",
	      report->out);
	put_task_table(report);
	fputs("<h2>The worst job of each task</h2>\n", report->out);
	if (report->tasks.count > MAX_DRAWN_JOBS)
		fprintf(report->out, "<p>The first %d are drawn.</p>\n", MAX_DRAWN_JOBS);
	array_for_each(task, &report->tasks)
		if (task->task->missed)
			put_worst_job(report, task, shown++ < MAX_DRAWN_JOBS);
	array_for_each(task, &report->tasks)
		if (!task->task->missed)
			put_worst_job(report, task, shown++ < MAX_DRAWN_JOBS);
}
