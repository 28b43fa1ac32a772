// SPDX-License-Identifier: GPL-2.0-only
/* records: a row is only a time and a place, and its cells are read from a copy of its stream. */
#include <stdlib.h>

#include "sql/data.h"
#include "base/time_sort.h"
#include "analyze/schedule/merge.h"
#include "input/ticks.h"

struct logged_record {
	int32_t type;
	uint32_t process;
	int64_t data;
	uint64_t line;
	const char *name;
};

struct record_name {
	char text[EVENT_RECORD_NAME_SIZE];
};

/* A stream, or a log if that is NULL. */
struct record_source {
	const struct input *input;
	const struct stream_info *stream;
	ARRAY_OF(char) records; /* of the stream's kind, or struct logged_record */
	ARRAY_OF(struct record_name) names; /* of overhead records, by id */
};

struct record_place {
	int64_t time;
	uint64_t index : 40;
	uint64_t source : 24;
};

struct record_rows {
	ARRAY_OF(struct record_source) sources;
	ARRAY_OF(struct record_place) places;
};

static int name_events(struct record_source *source)
{
	if (array_reserve(&source->names, FT_EVENT_IDS))
		return -ENOMEM;
	for (unsigned int id = 0; id < FT_EVENT_IDS; id++)
		event_record_name(&source->input->manifest.events, id,
				  source->names.items[id].text);
	return 0;
}

/* Copies records to the end of the latest source. */
static int copy_records(struct record_rows *table, const void *records, size_t size)
{
	struct record_source *source = &table->sources.items[table->sources.count - 1];

	if (!size || array_reserve(&source->records, source->records.count + size))
		return size ? -ENOMEM : 0;
	memcpy(source->records.items + source->records.count, records, size);
	source->records.count += size;
	return 0;
}

static int add_place(struct record_rows *table, int64_t time, uint64_t index)
{
	return array_add(&table->places,
			 (struct record_place){ time, index, table->sources.count - 1 });
}

static int add_overheads(void *context, const struct tick_block *block)
{
	struct record_rows *table = context;
	const struct input *input = table->sources.items[table->sources.count - 1].input;
	int err = copy_records(table, block->records, block->count * sizeof(struct ft_record));

	for (size_t i = 0; i < block->count && !err; i++)
		err = add_place(table, clock_place(&input->manifest.clock, block->ticks[i]),
				block->first + i);
	return err;
}

static int copy_schedule(void *table, const void *records, size_t count)
{
	return copy_records(table, records, count * sizeof(struct st_record));
}

static int place_schedule(struct record_rows *table, const struct record_source *source)
{
	const struct st_record *records = (const void *)source->records.items;
	size_t count = source->records.count / sizeof(*records);
	int err = 0;

	for (size_t i = 0; i < count && !err; i++) {
		int64_t time = sched_record_time(&records[i], &records[count]);

		err = add_place(table,
				time > 0 || (!time && records[i].type > ST_PARAM) ? time : NO_TIME,
				i);
	}
	return err;
}

static int add_stream(struct record_rows *table, struct input *input, struct stream_info *stream)
{
	struct record_source *source;

	if (array_add(&table->sources, (struct record_source){ .input = input, .stream = stream }))
		return -ENOMEM;
	source = &table->sources.items[table->sources.count - 1];
	if (stream->kind == STREAM_SCHED)
		return stream_scan(input, stream, VIEW_RAW, &(struct stream_visitor){ .visit = copy_schedule }, table) ?:
			       place_schedule(table, source);
	return name_events(source) ?:
		       tick_scan(&(struct sample_source){ .input = input, .stream = stream },
				 &(struct tick_visitor){ .visit = add_overheads }, table);
}

static int add_logged(void *context, const struct log_entry *entry)
{
	const struct logged_record record = { entry->type, entry->cpu, entry->data, entry->line,
					      entry->name };
	struct record_rows *table = context;
	size_t index =
		table->sources.items[table->sources.count - 1].records.count / sizeof(record);

	return add_place(table, entry->time_ns, index) ?:
							 copy_records(table, &record, sizeof(record));
}

static int add_input(struct record_rows *table, struct input *input)
{
	int err = 0;

	for (size_t i = 0; i < input->manifest.stream_count && !err; i++)
		err = add_stream(table, input, &input->manifest.streams[i]);
	if (err || !input->format->scan_entries)
		return err;
	err = array_add(&table->sources, (struct record_source){ .input = input });
	return err ?: input->format->scan_entries(input, add_logged, table);
}

static int load_records(struct sql_data *data, struct sql_rows *rows)
{
	struct record_rows *table = rows->data;
	int err = 0;

	for (size_t i = 0; i < data->runs->input_count && !err; i++)
		err = add_input(table, &data->runs->inputs[i]);
	if (!err)
		err = sql_warn_of_samples(data);
	SQL_ROWS_ARE(rows, &table->places);
	return err ? err : time_sort(table->places.items, rows->count, sizeof(struct record_place));
}

static void unload_records(void *data)
{
	struct record_rows *table = data;

	array_for_each(source, &table->sources) {
		free(source->records.items);
		free(source->names.items);
	}
	free(table->sources.items);
	free(table->places.items);
}

struct record_view {
	const struct record_source *source;
	bool is_ft, is_st;
	union {
		const struct ft_record *ft;
		const struct st_record *st;
		const struct logged_record *logged;
	};
};

static inline struct record_view view_of(const struct record_rows *table,
					 const struct record_place *place)
{
	struct record_view view = { .source = &table->sources.items[place->source] };

	view.is_st = view.source->stream && view.source->stream->kind == STREAM_SCHED;
	view.is_ft = view.source->stream && !view.is_st;
	if (view.is_ft)
		view.ft = (const struct ft_record *)view.source->records.items + place->index;
	else if (view.is_st)
		view.st = (const struct st_record *)view.source->records.items + place->index;
	else
		view.logged =
			(const struct logged_record *)view.source->records.items + place->index;
	return view;
}

static const char *event_of(struct record_view view)
{
	if (view.is_ft)
		return view.source->names.items[view.ft->event].text;
	if (view.is_st)
		return st_type_name(view.st->type);
	return view.logged->name;
}

static struct sql_value pid_of(struct record_view view, const struct record_place *place)
{
	if (view.is_st)
		return sql_integer(sched_record_pid(view.st, place->time));
	return sql_integer_if(view.is_ft, view.is_ft ? ft_pid(view.ft) : 0);
}

static struct sql_value value_of(struct record_view view)
{
	if (view.is_ft)
		return sql_integer_if(
			view.source->input->manifest.events.events[view.ft->event].kind ==
				EVENT_VALUE,
			(int64_t)ft_time(view.ft));
	if (!view.is_st)
		return sql_integer(view.logged->data);
	if (view.st->type == ST_ACTION || view.st->type == ST_ASSIGNED)
		return sql_integer(view.st->byte[0]);
	return sql_integer_if(view.st->type == ST_RELEASE || view.st->type == ST_SYS_RELEASE ||
				      st_is_fact(view.st),
			      (int64_t)view.st->word);
}

#define RECORD_ROW                                                      \
	SQL_LET struct record_place *place =                            \
		&((const struct record_rows *)data)->places.items[row]; \
	SQL_LET struct record_view view = view_of(data, place)
#define OF_ANY(from_ft, from_st, from_log)            \
	sql_integer(view.is_ft ? (int64_t)(from_ft) : \
		    view.is_st ? (int64_t)(from_st) : \
				 (int64_t)(from_log))
#define OF_OVERHEAD(value) (view.is_ft ? (value) : sql_text(NULL))
/* clang-format off */
#define RECORD_COLUMNS(X, T) \
	X(T, ts, INTEGER, SORTED, sql_integer_if(place->time != NO_TIME, place->time)) \
	X(T, event, TEXT, UNSORTED, sql_text(event_of(view))) \
	X(T, event_id, INTEGER, UNSORTED, OF_ANY(view.ft->event, view.st->type, view.logged->type)) \
	X(T, cpu, INTEGER, UNSORTED, OF_ANY(view.ft->cpu, view.st->cpu, view.logged->process)) \
	X(T, pid, INTEGER, UNSORTED, pid_of(view, place)) \
	X(T, job, INTEGER, UNSORTED, view.is_st && view.st->job && !st_is_fact(view.st) ? sql_integer(view.st->job) : sql_text(NULL)) \
	X(T, value, INTEGER, UNSORTED, value_of(view)) \
	X(T, seq, INTEGER, UNSORTED, OF_OVERHEAD(sql_integer(view.ft->seq))) \
	X(T, rt, INTEGER, UNSORTED, OF_OVERHEAD(sql_integer(ft_task_type(view.ft) == FT_TASK_REAL_TIME))) \
	X(T, irq, INTEGER, UNSORTED, OF_OVERHEAD(sql_integer(ft_irq_flag(view.ft)))) \
	X(T, irqs, INTEGER, UNSORTED, OF_OVERHEAD(sql_integer(ft_irq_count(view.ft)))) \
	X(T, input, TEXT, UNSORTED, sql_text(view.source->input->path)) \
	X(T, stream, TEXT, UNSORTED, sql_text(view.source->stream ? view.source->stream->name : NULL)) \
	X(T, record, INTEGER, UNSORTED, OF_ANY(place->index, place->index, view.logged->line))
/* clang-format on */

SQL_TABLE(records, RECORD, .data_size = sizeof(struct record_rows), .load = load_records,
	  .unload = unload_records);
