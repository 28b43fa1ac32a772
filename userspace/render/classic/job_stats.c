// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "base/text.h"
#include "render/classic/job_stats.h"
#include "render/classic/lines.h"

#define TIME_WIDTH 10

struct listing {
	const struct schedule *schedule;
	const struct job_stats_request *request;
	struct lines lines;
};

void print_job_stats_header(void)
{
	printf("#%5s,%6s,%11s,%11s,%9s,%11s,%11s,%8s,%11s,%13s,%13s\n", "Task", "Job", "Period",
	       "Response", "DL Miss?", "Lateness", "Tardiness", "Forced?", "ACET", "Preemptions",
	       "Migrations");
}

static bool has_parameters(const struct thread *thread)
{
	return thread->period || thread->cost;
}

/* A name and parameters have no time, and so come before all that has. */
static int64_t first_mention(const struct thread *thread)
{
	return *thread->name || has_parameters(thread) ? 0 : thread->first_seen;
}

static int compare_tasks(const void *left, const void *right)
{
	const struct thread *a = ((const struct task *)left)->thread;
	const struct thread *b = ((const struct task *)right)->thread;

	if (first_mention(a) != first_mention(b))
		return first_mention(a) < first_mention(b) ? -1 : 1;
	if (a->pid != b->pid)
		return a->pid < b->pid ? -1 : 1;
	return a < b ? -1 : 1;
}

static bool is_chosen(const struct thread *thread, const struct job_stats_request *request)
{
	return thread->pid && (!request->pid || thread->pid == request->pid) &&
	       (!request->period || thread->period == request->period) &&
	       (!request->name || !strcmp(thread->name, request->name));
}

static inline char *put_time(const struct listing *listing, char *at, unsigned int width,
			     int64_t ns)
{
	return listing->request->in_ms ? put_milliseconds(at, width, llabs(ns), (double)ns * 1e-6) :
					 put_signed(at, width, ns);
}

static int print_thread(struct listing *listing, const struct thread *thread)
{
	const char *name = *thread->name ? thread->name : "<unknown>";
	char *at = put_text(line_begin(&listing->lines), "# task NAME=");

	at += text_printable(at, name, strlen(name));
	at = decimal_put(put_text(at, " PID="), thread->pid);
	at = put_time(listing, put_text(at, " COST="), 0, thread->cost);
	at = put_time(listing, put_text(at, " PERIOD="), 0, thread->period);
	at = put_signed(put_text(at, " CPU="), 0, has_parameters(thread) ? thread->partition : -1);
	return line_end(&listing->lines, at);
}

static int print_job(struct listing *listing, const struct thread *thread, const struct job *job)
{
	int64_t exec_time = job_exec_time(listing->schedule, job);
	char *at = put_right(put_text(line_begin(&listing->lines), " "), 5, thread->pid);

	at = put_right(put_text(at, ", "), 5, job->number);
	at = put_time(listing, put_text(at, ", "), TIME_WIDTH, thread->period);
	at = put_time(listing, put_text(at, ", "), TIME_WIDTH, job_response(job));
	at = put_right(put_text(at, ", "), 8, job_missed(job));
	at = put_time(listing, put_text(at, ", "), TIME_WIDTH,
		      job_has_deadline(job) ? job_lateness(job) : 0);
	at = put_time(listing, put_text(at, ", "), TIME_WIDTH, job_tardiness(job));
	at = put_right(put_text(at, ", "), 7, job->forced);
	at = put_time(listing, put_text(at, ", "), TIME_WIDTH, MAX(exec_time, 0));
	at = put_right(put_text(at, ", "), 12, job->preemptions);
	at = put_right(put_text(at, ", "), 12, job->migrations);
	return line_end(&listing->lines, at);
}

static int print_task(struct listing *listing, const struct task *task)
{
	int64_t from =
		listing->request->from_system_release ? listing->schedule->system_release : 0;
	int err = print_thread(listing, task->thread);

	array_for_each(job, &task->jobs)
		if (!err && job->release >= from)
			err = print_job(listing, task->thread, job);
	return err;
}

int print_job_stats(struct task_set *set, const struct job_stats_request *request)
{
	struct listing listing = { .schedule = &set->schedule, .request = request };
	int err = 0;

	qsort(set->tasks.items, set->tasks.count, sizeof(struct task), compare_tasks);
	array_for_each(task, &set->tasks)
		if (!err && is_chosen(task->thread, request))
			err = print_task(&listing, task);
	return err ?: lines_flush(&listing.lines);
}
