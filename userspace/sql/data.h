/* SPDX-License-Identifier: GPL-2.0-only */
/* The runs of a database, and what its tables share of them. */
#pragma once

#include "analyze/samples/samples.h"
#include "analyze/schedule/scan.h"
#include "sql/table.h"

/* Threads are always read; of the rest, only what some query needs. */
enum schedule_part {
	SCHEDULE_THREADS = 1,
	SCHEDULE_SLICES = 2,
	SCHEDULE_JOBS = 4,
};

struct thread_row {
	const struct thread *thread;
	const char *input; /* NULL for bare files that are the only run */
};

typedef ARRAY_OF(struct job) job_rows;

/* The schedules of all runs. Here a utid counts on from run to run, and indexes the threads. */
struct sql_schedules {
	unsigned int parts; /* those that have been read */
	ARRAY_OF(struct schedule) of_runs;
	ARRAY_OF(uint32_t) utid_bases; /* of each run: what is added to its own utids */
	ARRAY_OF(struct thread_row) threads;
	ARRAY_OF(struct slice) slices; /* by time, and their serial numbers count them run by run */
	job_rows jobs, unfinished_jobs; /* by release */
	uint64_t invalid_records, unmatched_switches, missing_jobs, stuck_jobs;
};

/* Starts zeroed but for the first two members. */
struct sql_data {
	const struct runs *runs;
	const struct sample_options *options;

	unsigned int wanted_parts; /* of the schedules, by the queries so far */
	struct sql_schedules schedules;
	bool told_of_no_schedule, warned_of_samples;
	int err; /* from reading a cell, which cannot fail by itself */
};

/* Reads those @parts of the schedules that are not there yet. Reports its failures. */
int sql_read_schedules(struct sql_data *data, unsigned int parts);

/* Says, once, if overhead records were lost or have no clock rate. Call it after reading them. */
int sql_warn_of_samples(struct sql_data *data);

/* The utid for the 16 bits of pid in an overhead record. */
struct sql_value sql_utid(struct sql_data *data, const struct run *run, uint16_t short_pid,
			  int64_t time);

void sql_data_free(struct sql_data *data);

extern const struct sql_table sql_records_table, sql_samples_table, sql_messages_table,
	sql_sched_table, sql_thread_table, sql_jobs_table, sql_unfinished_jobs_table,
	sql_streams_table, sql_counters_table;
