// SPDX-License-Identifier: GPL-2.0-only
/* streams and counters: what was recorded, and all that was wrong with it. */
#include <stdlib.h>

#include "analyze/samples/spans.h"
#include "sql/data.h"
#include "base/common.h"
#include "input/census.h"

struct stream_rows {
	ARRAY_OF(struct stream) rows;
};

static int load_streams(struct sql_data *data, struct sql_rows *rows)
{
	struct stream_rows *table = rows->data;
	int err = census_take(data->runs);

	array_for_each(run, data->runs)
		array_for_each(stream, &run->streams)
			err = err ?: array_add(&table->rows, *stream);
	rows->count = table->rows.count;
	return err;
}

static void unload_streams(void *data)
{
	free(((struct stream_rows *)data)->rows.items);
}

#define STREAM_ROW                                                                           \
	SQL_LET struct stream *entry = &((const struct stream_rows *)data)->rows.items[row]; \
	SQL_LET struct stream_info *stream = entry->info
#define STREAM_COUNTER(X, T, name)    \
	X(T, name, INTEGER, UNSORTED, \
	  sql_integer_if(stream->counted, (int64_t)stream->counters.name))
/* clang-format off */
#define STREAM_COLUMNS(X, T) \
	X(T, input, TEXT, UNSORTED, sql_text(entry->input->path)) \
	X(T, name, TEXT, UNSORTED, sql_text(stream->name)) \
	X(T, kind, TEXT, UNSORTED, sql_text(stream_kind_name(stream->kind))) \
	X(T, cpu, INTEGER, UNSORTED, sql_integer_if(stream->cpu >= 0, stream->cpu)) \
	X(T, records, INTEGER, UNSORTED, sql_integer((int64_t)stream->counters.records)) \
	STREAM_COUNTER(X, T, lost) \
	STREAM_COUNTER(X, T, holes) \
	STREAM_COUNTER(X, T, reordered) \
	STREAM_COUNTER(X, T, non_monotonic) \
	STREAM_COUNTER(X, T, blocked_moves) \
	STREAM_COUNTER(X, T, implausible) \
	X(T, dropped, INTEGER, UNSORTED, sql_integer_if(stream->dropped >= 0, stream->dropped)) \
	STREAM_COUNTER(X, T, unstamped)
/* clang-format on */

#define FIRST_ANOMALY_COLUMN 5

SQL_TABLE(streams, STREAM, .data_size = sizeof(struct stream_rows), .load = load_streams,
	  .unload = unload_streams);

struct counter {
	const char *name;
	int64_t value;
	const struct input *input; /* NULL, like the rest, where it is of the whole */
	const struct stream_info *stream;
	const char *overhead;
};

struct counter_rows {
	struct stream_rows streams;
	struct spans spans;
	ARRAY_OF(struct counter) rows;
};

static int count_in_streams(struct counter_rows *table, struct sql_data *data)
{
	struct sql_rows streams = { .data = &table->streams };
	int err = load_streams(data, &streams);

	for (size_t row = 0; row < streams.count; row++) {
		for (size_t i = FIRST_ANOMALY_COLUMN; i < ARRAY_SIZE(streams_columns) && !err;
		     i++) {
			const struct stream *entry = &table->streams.rows.items[row];
			struct sql_value value = streams_columns[i].read(streams.data, row);

			if (value.type != SQL_NULL)
				err = array_add(&table->rows,
						(struct counter){ streams_columns[i].name,
								  value.integer, entry->input,
								  entry->info, NULL });
		}
	}
	return err;
}

static int count_left_out(struct counter_rows *table, struct sql_data *data)
{
	int err = spans_open(&table->spans, data->runs, data->options);

	if (!err)
		err = spans_scan(&table->spans, NULL, NULL);
	array_for_each(kind, &table->spans.kinds)
		for (enum verdict verdict = VERDICT_KEPT + 1; verdict < VERDICTS && !err; verdict++)
			if (kind->verdicts[verdict] && kind->sample.wanted)
				err = array_add(&table->rows,
						(struct counter){ verdict_name(verdict),
								  (int64_t)kind->verdicts[verdict],
								  kind->source->input,
								  kind->source->stream,
								  kind->sample.name });
	return err;
}

static int count_whole(struct counter_rows *table, const char *name, uint64_t value)
{
	return array_add(&table->rows, (struct counter){ .name = name, .value = (int64_t)value });
}

static int count_in_schedule(struct counter_rows *table, struct sql_data *data)
{
	const struct sql_schedules *all = &data->schedules;
	int err = sql_read_schedules(data, SCHEDULE_SLICES | SCHEDULE_JOBS);
	bool any = false;

	array_for_each(run, data->runs)
		any |= run_has_schedule(run);
	if (err || !any)
		return err;
	if (count_whole(table, "invalid_records", all->invalid_records) ||
	    count_whole(table, "unmatched_switches", all->unmatched_switches) ||
	    count_whole(table, "unfinished_jobs", all->unfinished_jobs.count - all->stuck_jobs) ||
	    count_whole(table, "stuck_jobs", all->stuck_jobs) ||
	    count_whole(table, "missing_jobs", all->missing_jobs))
		return -ENOMEM;
	return 0;
}

static int load_counters(struct sql_data *data, struct sql_rows *rows)
{
	struct counter_rows *table = rows->data;
	int err = count_in_streams(table, data);

	if (!err)
		err = count_left_out(table, data);
	if (!err)
		err = count_in_schedule(table, data);
	rows->count = table->rows.count;
	return err;
}

static void unload_counters(void *data)
{
	struct counter_rows *table = data;

	unload_streams(&table->streams);
	spans_close(&table->spans);
	free(table->rows.items);
}

#define COUNTER_ROW \
	SQL_LET struct counter *counter = &((const struct counter_rows *)data)->rows.items[row]
/* clang-format off */
#define COUNTER_COLUMNS(X, T) \
	X(T, name, TEXT, UNSORTED, sql_text(counter->name)) \
	X(T, value, INTEGER, UNSORTED, sql_integer(counter->value)) \
	X(T, input, TEXT, UNSORTED, sql_text(counter->input ? counter->input->path : NULL)) \
	X(T, stream, TEXT, UNSORTED, sql_text(counter->stream ? counter->stream->name : NULL)) \
	X(T, overhead, TEXT, UNSORTED, sql_text(counter->overhead))
/* clang-format on */

SQL_TABLE(counters, COUNTER, .schedule_parts = SCHEDULE_SLICES | SCHEDULE_JOBS,
	  .data_size = sizeof(struct counter_rows), .load = load_counters,
	  .unload = unload_counters);
