// SPDX-License-Identifier: GPL-2.0-only
/* sched, thread, jobs and unfinished_jobs. */
#include "sql/data.h"

struct schedule_rows {
	const struct sql_schedules *all;
	const job_rows *jobs; /* in the two tables of jobs */
};

static int attach(struct sql_data *data, struct sql_rows *rows, unsigned int parts,
		  const job_rows *jobs)
{
	*(struct schedule_rows *)rows->data = (struct schedule_rows){ &data->schedules, jobs };
	if (!data->told_of_no_schedule)
		data->told_of_no_schedule = note_no_schedule(data->runs);
	return sql_read_schedules(data, parts);
}

static int load_slices(struct sql_data *data, struct sql_rows *rows)
{
	int err = attach(data, rows, SCHEDULE_SLICES, NULL);

	SQL_ROWS_ARE(rows, &data->schedules.slices);
	return err;
}

static const char *state_name(enum st_state state)
{
	static const char *const names[ST_STATE_END + 1] = { "R", "S", "D", "T",  "t", "X",
							     "Z", "P", "I", "R+", "D" };

	return names[state];
}

#define SLICE_ROW \
	SQL_LET struct slice *slice = &((const struct schedule_rows *)data)->all->slices.items[row]
/* clang-format off */
#define SLICE_COLUMNS(X, T) \
	X(T, id, INTEGER, UNSORTED, sql_integer(slice->serial)) \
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
	int err = attach(data, rows, SCHEDULE_THREADS, NULL);

	rows->count = err ? 0 : data->schedules.threads.count - 1;
	return err;
}

static struct sql_value if_known(int64_t value)
{
	return sql_integer_if(value != SCHEDULE_UNKNOWN, value);
}

#define THREAD_ROW                                                                  \
	SQL_LET struct thread_row *entry =                                          \
		&((const struct schedule_rows *)data)->all->threads.items[row + 1]; \
	SQL_LET struct thread *thread = entry->thread
/* clang-format off */
#define THREAD_COLUMNS(X, T) \
	X(T, utid, INTEGER, KEY, sql_integer((int64_t)row + 1)) \
	X(T, tid, INTEGER, UNSORTED, sql_integer(thread->pid)) \
	X(T, name, TEXT, UNSORTED, sql_text(thread->name)) \
	X(T, tgid, INTEGER, UNSORTED, sql_integer_if(thread->tgid, thread->tgid)) \
	X(T, cost, INTEGER, UNSORTED, sql_integer_if(thread_has_cost(thread), thread->cost)) \
	X(T, period, INTEGER, UNSORTED, sql_integer_if(thread->period, thread->period)) \
	X(T, first_ts, INTEGER, UNSORTED, if_known(thread->first_seen)) \
	X(T, last_ts, INTEGER, UNSORTED, if_known(thread->last_seen)) \
	X(T, input, TEXT, UNSORTED, sql_text(entry->input))
/* clang-format on */

SQL_TABLE(thread, THREAD, .data_size = sizeof(struct schedule_rows), .load = load_threads);

static int attach_jobs(struct sql_data *data, struct sql_rows *rows, const job_rows *jobs)
{
	int err = attach(data, rows, SCHEDULE_JOBS, jobs);

	for (size_t i = 0; !err && i < data->runs->count; i++)
		note_no_jobs(&data->schedules.of_runs.items[i], &data->runs->items[i]);
	SQL_ROWS_ARE(rows, jobs);
	return err;
}

static int load_jobs(struct sql_data *data, struct sql_rows *rows)
{
	return attach_jobs(data, rows, &data->schedules.jobs);
}

static int load_unfinished_jobs(struct sql_data *data, struct sql_rows *rows)
{
	return attach_jobs(data, rows, &data->schedules.unfinished_jobs);
}

#define JOB_ROW                                             \
	SQL_LET struct schedule_rows *table = data;         \
	SQL_LET struct job *job = &table->jobs->items[row]; \
	SQL_LET struct thread *thread = table->all->threads.items[job->utid].thread
#define UNFINISHED_ROW JOB_ROW
#define IF_DEADLINE(value) sql_integer_if(job_has_deadline(job), value)
/* clang-format off */
#define RELEASE_COLUMNS(X, T) \
	X(T, ts, INTEGER, SORTED, sql_integer(job->release)) \
	X(T, deadline, INTEGER, UNSORTED, if_known(job->deadline)) \
	X(T, utid, INTEGER, UNSORTED, sql_integer(job->utid)) \
	X(T, pid, INTEGER, UNSORTED, sql_integer(thread->pid)) \
	X(T, name, TEXT, UNSORTED, sql_text(thread->name)) \
	X(T, job, INTEGER, UNSORTED, sql_integer(job->number)) \
	X(T, period, INTEGER, UNSORTED, sql_integer_if(job_period(job, thread), job_period(job, thread))) \
	X(T, preemptions, INTEGER, UNSORTED, sql_integer(job->preemptions)) \
	X(T, migrations, INTEGER, UNSORTED, sql_integer(job->migrations))
#define START_COLUMNS(X, T) \
	X(T, release, INTEGER, UNSORTED, sql_integer(job->release)) \
	X(T, wakeup, INTEGER, UNSORTED, if_known(job_wakeup(job)))
#define UNFINISHED_COLUMNS(X, T) \
	RELEASE_COLUMNS(X, T) \
	X(T, missed, INTEGER, UNSORTED, IF_DEADLINE(job_missed(job))) \
	START_COLUMNS(X, T)
#define JOB_COLUMNS(X, T) \
	RELEASE_COLUMNS(X, T) \
	X(T, completion, INTEGER, UNSORTED, sql_integer(job->completion)) \
	X(T, response, INTEGER, UNSORTED, sql_integer(job_response(job))) \
	X(T, missed, INTEGER, UNSORTED, IF_DEADLINE(job_missed(job))) \
	X(T, lateness, INTEGER, UNSORTED, IF_DEADLINE(job_lateness(job))) \
	X(T, tardiness, INTEGER, UNSORTED, IF_DEADLINE(job_tardiness(job))) \
	X(T, forced, INTEGER, UNSORTED, sql_integer(job->forced)) \
	X(T, exec_time, INTEGER, UNSORTED, if_known(job->exec_time)) \
	START_COLUMNS(X, T)
/* clang-format on */

SQL_TABLE(jobs, JOB, .schedule_parts = SCHEDULE_JOBS, .data_size = sizeof(struct schedule_rows),
	  .load = load_jobs);

SQL_TABLE(unfinished_jobs, UNFINISHED, .schedule_parts = SCHEDULE_JOBS,
	  .data_size = sizeof(struct schedule_rows), .load = load_unfinished_jobs);
