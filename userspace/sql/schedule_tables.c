// SPDX-License-Identifier: GPL-2.0-only
/* sched, thread, jobs and unfinished_jobs. */
#include <stdlib.h>

#include "sql/data.h"

struct schedule_rows {
	const struct thread *threads;
	const struct slice *slices;
	const struct job *jobs;
	ARRAY_OF(struct job) chosen_jobs; /* where they are not all of the schedule's */
};

static const struct schedule *attach(struct sql_data *data, struct sql_rows *rows,
				     unsigned int parts)
{
	const struct schedule *schedule = sql_required_schedule(data, parts);

	if (schedule)
		*(struct schedule_rows *)rows->data =
			(struct schedule_rows){ .threads = schedule->threads.items,
						.slices = schedule->slices.items,
						.jobs = schedule->jobs.items };
	return schedule;
}

static int load_slices(struct sql_data *data, struct sql_rows *rows)
{
	const struct schedule *schedule = attach(data, rows, SCHEDULE_SLICES);

	if (!schedule)
		return -EIO;
	SQL_ROWS_ARE(rows, &schedule->slices);
	return 0;
}

static const char *state_name(enum st_state state)
{
	static const char *const names[ST_STATE_END + 1] = { "R", "S", "D", "T", "t",
							     "X", "Z", "P", "I", "R+" };

	return names[state];
}

#define SLICE_ROW SQL_LET struct slice *slice = &((const struct schedule_rows *)data)->slices[row]
/* clang-format off */
#define SLICE_COLUMNS(X, T) \
	X(T, id, INTEGER, KEY, sql_integer((int64_t)row)) \
	X(T, ts, INTEGER, SORTED, sql_integer(slice->start)) \
	X(T, dur, INTEGER, UNSORTED, sql_integer(slice->duration)) \
	X(T, ts_end, INTEGER, UNSORTED, sql_integer(slice->start + slice->duration)) \
	X(T, cpu, INTEGER, UNSORTED, sql_integer(slice->cpu)) \
	X(T, utid, INTEGER, UNSORTED, sql_integer(slice->utid)) \
	X(T, end_state, TEXT, UNSORTED, sql_text(state_name(slice->end_state))) \
	X(T, priority, INTEGER, UNSORTED, sql_integer(slice->priority)) \
	X(T, job, INTEGER, UNSORTED, sql_integer_if(slice->job, slice->job))
/* clang-format on */

SQL_TABLE(sched, SLICE, .schedule_parts = SCHEDULE_SLICES,
	  .data_size = sizeof(struct schedule_rows), .load = load_slices);

/* The idle task has no slices, and so no row. */
static int load_threads(struct sql_data *data, struct sql_rows *rows)
{
	const struct schedule *schedule = attach(data, rows, SCHEDULE_THREADS);

	rows->count = schedule ? schedule->threads.count - 1 : 0;
	return schedule ? 0 : -EIO;
}

static struct sql_value if_known(int64_t value)
{
	return sql_integer_if(value != SCHEDULE_UNKNOWN, value);
}

#define THREAD_ROW \
	SQL_LET struct thread *thread = &((const struct schedule_rows *)data)->threads[row + 1]
/* clang-format off */
#define THREAD_COLUMNS(X, T) \
	X(T, utid, INTEGER, KEY, sql_integer((int64_t)row + 1)) \
	X(T, tid, INTEGER, UNSORTED, sql_integer(thread->pid)) \
	X(T, name, TEXT, UNSORTED, sql_text(thread->name)) \
	X(T, tgid, INTEGER, UNSORTED, sql_integer_if(thread->tgid, thread->tgid)) \
	X(T, cost, INTEGER, UNSORTED, sql_integer_if(thread->period, thread->cost)) \
	X(T, period, INTEGER, UNSORTED, sql_integer_if(thread->period, thread->period)) \
	X(T, first_ts, INTEGER, UNSORTED, if_known(thread->first_seen)) \
	X(T, last_ts, INTEGER, UNSORTED, if_known(thread->last_seen)) \
	X(T, input, TEXT, UNSORTED, sql_text(thread->capture ? thread->capture->path : NULL))
/* clang-format on */

SQL_TABLE(thread, THREAD, .data_size = sizeof(struct schedule_rows), .load = load_threads);

static int choose_jobs(struct sql_data *data, struct sql_rows *rows, bool completed)
{
	const struct schedule *schedule = attach(data, rows, SCHEDULE_JOBS);
	struct schedule_rows *table = rows->data;

	if (!schedule)
		return -EIO;
	SQL_ROWS_ARE(rows, &schedule->jobs);
	if (completed && !schedule->unfinished_jobs)
		return 0;
	array_for_each(job, &schedule->jobs)
		if (job_completed(job) == completed && array_add(&table->chosen_jobs, *job))
			return -ENOMEM;
	SQL_ROWS_ARE(rows, &table->chosen_jobs);
	table->jobs = table->chosen_jobs.items;
	return 0;
}

static int load_jobs(struct sql_data *data, struct sql_rows *rows)
{
	return choose_jobs(data, rows, true);
}

static int load_unfinished_jobs(struct sql_data *data, struct sql_rows *rows)
{
	return choose_jobs(data, rows, false);
}

static void unload_jobs(void *data)
{
	free(((struct schedule_rows *)data)->chosen_jobs.items);
}

#define JOB_ROW                                      \
	SQL_LET struct schedule_rows *table = data;  \
	SQL_LET struct job *job = &table->jobs[row]; \
	SQL_LET struct thread *thread = &table->threads[job->utid]
#define RELEASE_ROW JOB_ROW
/* clang-format off */
#define RELEASE_COLUMNS(X, T) \
	X(T, ts, INTEGER, SORTED, sql_integer(job->release)) \
	X(T, deadline, INTEGER, UNSORTED, sql_integer(job->deadline)) \
	X(T, utid, INTEGER, UNSORTED, sql_integer(job->utid)) \
	X(T, pid, INTEGER, UNSORTED, sql_integer(thread->pid)) \
	X(T, name, TEXT, UNSORTED, sql_text(thread->name)) \
	X(T, job, INTEGER, UNSORTED, sql_integer(job->number)) \
	X(T, period, INTEGER, UNSORTED, sql_integer_if(thread->period, thread->period)) \
	X(T, preemptions, INTEGER, UNSORTED, sql_integer(job->preemptions)) \
	X(T, migrations, INTEGER, UNSORTED, sql_integer(job->migrations))
#define JOB_COLUMNS(X, T) \
	RELEASE_COLUMNS(X, T) \
	X(T, completion, INTEGER, UNSORTED, sql_integer(job->completion)) \
	X(T, response, INTEGER, UNSORTED, sql_integer(job_response(job))) \
	X(T, missed, INTEGER, UNSORTED, sql_integer(job_missed(job))) \
	X(T, lateness, INTEGER, UNSORTED, sql_integer(job_lateness(job))) \
	X(T, tardiness, INTEGER, UNSORTED, sql_integer(job_tardiness(job))) \
	X(T, forced, INTEGER, UNSORTED, sql_integer(job->forced)) \
	X(T, exec_time, INTEGER, UNSORTED, if_known(job->exec_time))
/* clang-format on */

SQL_TABLE(jobs, JOB, .schedule_parts = SCHEDULE_JOBS, .data_size = sizeof(struct schedule_rows),
	  .load = load_jobs, .unload = unload_jobs);

SQL_TABLE(unfinished_jobs, RELEASE, .schedule_parts = SCHEDULE_JOBS,
	  .data_size = sizeof(struct schedule_rows), .load = load_unfinished_jobs,
	  .unload = unload_jobs);
