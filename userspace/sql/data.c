// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "base/time_sort.h"
#include "sql/data.h"

/* One run's share of a read. */
struct gathering {
	struct sql_schedules *all;
	uint32_t utid_base;
	size_t first_slice, first_job;
};

/* Slices come out of order, and each goes straight to its place. Lost ones leave holes. */
static int take_slice(void *context, const struct slice *slice, const struct slice *next)
{
	struct gathering *run = context;
	size_t row = run->first_slice + slice->serial;

	while (run->all->slices.count <= row)
		if (array_add(&run->all->slices, (struct slice){ .start = NO_TIME }))
			return -ENOMEM;
	run->all->slices.items[row] = *slice;
	run->all->slices.items[row].serial = row;
	run->all->slices.items[row].utid += slice->utid ? run->utid_base : 0;
	return 0;
}

static void close_holes(const struct gathering *run)
{
	struct slice *slices = run->all->slices.items;
	size_t kept = run->first_slice;

	for (size_t row = kept; row < run->all->slices.count; row++) {
		slices[kept] = slices[row];
		slices[kept].serial = kept;
		kept += slices[row].start != NO_TIME;
	}
	run->all->slices.count = kept;
}

static int take_job(void *context, const struct job *job)
{
	struct gathering *run = context;
	job_rows *rows = job_completed(job) ? &run->all->jobs : &run->all->unfinished_jobs;
	struct job row = *job;

	row.utid += job->utid ? run->utid_base : 0;
	return array_add(rows, row);
}

/* The first read keeps the run's threads. Later ones find the same again. */
static int keep_threads(struct sql_data *data, const struct run *run, struct schedule *schedule)
{
	struct sql_schedules *all = &data->schedules;
	bool is_named = data->runs->count > 1 || run->inputs.items[0]->is_directory;
	int err = array_add(&all->utid_bases, all->threads.count ? all->threads.count - 1 : 0);

	schedule_note_damage(schedule, run);
	all->invalid_records += schedule->invalid_records;
	/* All runs share utid 0, the idle task. */
	for (size_t utid = all->threads.count ? 1 : 0; utid < schedule->thread_count && !err;
	     utid++)
		err = array_add(&all->threads, (struct thread_row){ &schedule->threads[utid],
								    is_named ? run->name : NULL });
	if (err || array_add(&all->of_runs, *schedule))
		return -ENOMEM;
	*schedule = (struct schedule){ 0 };
	return 0;
}

static int read_run(struct sql_data *data, size_t number, unsigned int parts)
{
	struct sql_schedules *all = &data->schedules;
	const struct run *run = &data->runs->items[number];
	const struct schedule_visitor visitor = { .slice = parts & SCHEDULE_SLICES ? take_slice :
										     NULL,
						  .job = parts & SCHEDULE_JOBS ? take_job : NULL };
	bool is_new = number == all->of_runs.count;
	struct gathering gathering = { all,
				       is_new ? MAX(all->threads.count, 1) - 1 :
						all->utid_bases.items[number],
				       all->slices.count, all->jobs.count };
	struct schedule schedule;
	int err = schedule_scan(&schedule, run, &visitor, &gathering);

	if (schedule.unmatched_switches)
		close_holes(&gathering);
	all->unmatched_switches += schedule.unmatched_switches;
	for (size_t row = gathering.first_job; row < all->jobs.count; row++)
		all->jobs.items[row].exec_time = job_exec_time(&schedule, &all->jobs.items[row]);
	all->missing_jobs += schedule.missing_jobs;
	all->stuck_jobs += schedule.stuck_jobs;
	if (!err && !is_new)
		schedule_note_jobs(&schedule, run);
	if (!err && is_new)
		err = keep_threads(data, run, &schedule);
	schedule_free(&schedule);
	return err;
}

int sql_read_schedules(struct sql_data *data, unsigned int parts)
{
	struct sql_schedules *all = &data->schedules;
	int err = data->err;

	if (err || !(parts & ~all->parts))
		return err;
	parts = (parts | data->wanted_parts | SCHEDULE_THREADS) & ~all->parts;
	all->parts |= parts;
	for (size_t number = 0; number < data->runs->count && !err; number++)
		err = read_run(data, number, parts);
	if (!err && parts & SCHEDULE_SLICES && data->runs->count > 1)
		err = time_sort(all->slices.items, all->slices.count, sizeof(struct slice));
	if (!err && parts & SCHEDULE_JOBS)
		err = time_sort(all->jobs.items, all->jobs.count, sizeof(struct job)) ?:
			      time_sort(all->unfinished_jobs.items, all->unfinished_jobs.count,
					sizeof(struct job));
	return data->err = err;
}

int sql_warn_of_samples(struct sql_data *data)
{
	struct sample_sources sources;
	int err;

	if (data->warned_of_samples)
		return 0;
	err = sample_sources_open(&sources, data->runs, data->options);
	if (!err)
		sample_sources_warn(&sources);
	sample_sources_close(&sources);
	data->warned_of_samples = true;
	return err;
}

struct sql_value sql_utid(struct sql_data *data, const struct run *run, uint16_t short_pid,
			  int64_t time)
{
	size_t number = run - data->runs->items;
	int64_t utid;

	if (sql_read_schedules(data, SCHEDULE_THREADS))
		return sql_text(NULL);
	utid = schedule_find_thread(&data->schedules.of_runs.items[number], short_pid, time);
	return sql_integer_if(utid > 0, data->schedules.utid_bases.items[number] + utid);
}

void sql_data_free(struct sql_data *data)
{
	struct sql_schedules *all = &data->schedules;

	array_for_each(schedule, &all->of_runs)
		schedule_free(schedule);
	free(all->of_runs.items);
	free(all->utid_bases.items);
	free(all->threads.items);
	free(all->slices.items);
	free(all->jobs.items);
	free(all->unfinished_jobs.items);
}
