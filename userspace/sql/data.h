/* SPDX-License-Identifier: GPL-2.0-only */
/* The inputs of a database, and what its tables share of them. */
#ifndef PREEN_SQL_DATA_H
#define PREEN_SQL_DATA_H

#include "analyze/samples/samples.h"
#include "analyze/schedule/schedule.h"
#include "sql/table.h"

#define SQL_SCHEDULE_PARTS (SCHEDULE_SLICES | SCHEDULE_JOBS)

/* Starts zeroed but for the first three members. */
struct sql_data {
	struct input *inputs;
	size_t count;
	const struct sample_options *options;

	unsigned int wanted_parts; /* of the schedule, by the queries so far */
	struct schedule schedules[SQL_SCHEDULE_PARTS + 1]; /* indexed by their parts */
	bool told_of_no_schedule, warned_of_samples;
	int err; /* from reading a cell, which cannot fail by itself */
};

/* Read when first asked for; NULL, reported, on failure. */
const struct schedule *sql_schedule(struct sql_data *data, unsigned int parts);
/* The same for a table that is empty without one, which it then says. */
const struct schedule *sql_required_schedule(struct sql_data *data, unsigned int parts);

/* Says, once, if overhead records were lost or have no clock rate. Call it after reading them. */
int sql_warn_of_samples(struct sql_data *data);

/* The utid for the 16 bits of pid in an overhead record. */
struct sql_value sql_utid(struct sql_data *data, const struct input *input, uint16_t short_pid,
			  int64_t time);

void sql_data_free(struct sql_data *data);

extern const struct sql_table sql_records_table, sql_samples_table, sql_messages_table,
	sql_sched_table, sql_thread_table, sql_jobs_table, sql_unfinished_jobs_table,
	sql_streams_table, sql_counters_table;

#endif
