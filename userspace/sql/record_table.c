// SPDX-License-Identifier: GPL-2.0-only
/* records: the rows of all streams and logs, which can be too many for memory. */
#include <stdlib.h>

#include "sql/data.h"
#include "sql/row_file.h"
#include "analyze/schedule/merge.h"
#include "input/ticks.h"

struct record_name {
	char text[EVENT_RECORD_NAME_SIZE];
};

/* A stream, or a log if that is NULL. */
struct record_source {
	const struct input *input;
	const struct stream_info *stream;
	ARRAY_OF(struct record_name) names; /* of overhead records, by id */
};

struct record_row {
	int64_t time;
	uint64_t index : 40; /* in its stream, or its line in a log */
	uint64_t source : 24;
	union {
		struct ft_record ft;
		struct {
			int64_t value;
			uint32_t pid, job;
			uint8_t type, cpu;
			bool has_value;
		} st;
		struct {
			int32_t type;
			uint32_t process;
			int64_t data;
			const char *name;
		} logged;
	};
};

struct record_rows {
	ARRAY_OF(struct record_source) sources;
	struct sql_row_file rows;
};

/* A sched_trace record can take its time and pid from the next one, so each waits for that. */
struct sched_pass {
	struct record_rows *table;
	struct st_record pair[2];
	uint64_t seen;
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

/* The row belongs to the latest source. */
static struct record_row new_row(const struct record_rows *table, int64_t time, uint64_t index)
{
	return (struct record_row){ time, index, table->sources.count - 1, .logged = { 0 } };
}

static int add_overheads(void *context, const struct tick_block *block)
{
	struct record_rows *table = context;
	const struct input *input = table->sources.items[table->sources.count - 1].input;
	int err = 0;

	for (size_t i = 0; i < block->count && !err; i++) {
		struct record_row row =
			new_row(table, clock_place(&input->manifest.clock, block->ticks[i]),
				block->first + i);

		row.ft = block->records[i];
		err = sql_row_file_add(&table->rows, &row);
	}
	return err;
}

/* Adds the first record of the pair, of which @count are there. */
static int add_waiting(const struct sched_pass *pass, size_t count)
{
	const struct st_record *record = pass->pair;
	int64_t time = sched_record_time(record, record + count);
	bool has_byte = record->type == ST_ACTION || record->type == ST_ASSIGNED;
	struct record_row row = new_row(
		pass->table, time > 0 || (!time && record->type > ST_PARAM) ? time : NO_TIME,
		pass->seen - 1);

	row.st.value = has_byte ? record->byte[0] : (int64_t)record->word;
	row.st.has_value = has_byte || record->type == ST_RELEASE ||
			   record->type == ST_SYS_RELEASE || st_is_fact(record);
	row.st.pid = sched_record_pid(record, time);
	row.st.job = st_is_fact(record) ? 0 : record->job;
	row.st.type = record->type;
	row.st.cpu = record->cpu;
	return sql_row_file_add(&pass->table->rows, &row);
}

static int take_schedule(void *context, const void *block, size_t count)
{
	const struct st_record *records = block;
	struct sched_pass *pass = context;
	int err = 0;

	for (size_t i = 0; i < count && !err; i++, pass->seen++) {
		pass->pair[1] = records[i];
		err = pass->seen ? add_waiting(pass, 2) : 0;
		pass->pair[0] = records[i];
	}
	return err;
}

static int add_schedule(struct record_rows *table, struct input *input, struct stream_info *stream)
{
	static const struct stream_visitor visitor = { .visit = take_schedule };
	struct sched_pass pass = { .table = table };
	int err = stream_scan(input, stream, VIEW_RAW, &visitor, &pass);

	return err || !pass.seen ? err : add_waiting(&pass, 1);
}

static int add_stream(struct record_rows *table, struct input *input, struct stream_info *stream)
{
	if (array_add(&table->sources, (struct record_source){ .input = input, .stream = stream }))
		return -ENOMEM;
	if (stream->kind == STREAM_SCHED)
		return add_schedule(table, input, stream);
	return name_events(&table->sources.items[table->sources.count - 1]) ?:
		       tick_scan(&(struct sample_source){ .input = input, .stream = stream },
				 &(struct tick_visitor){ .visit = add_overheads }, table);
}

static int add_logged(void *context, const struct log_entry *entry)
{
	struct record_rows *table = context;
	struct record_row row = new_row(table, entry->time_ns, entry->line);

	row.logged.type = entry->type;
	row.logged.process = entry->cpu;
	row.logged.data = entry->data;
	row.logged.name = entry->name;
	return sql_row_file_add(&table->rows, &row);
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

	sql_row_file_init(&table->rows, sizeof(struct record_row), &data->err);
	for (size_t i = 0; i < data->runs->input_count && !err; i++)
		err = add_input(table, &data->runs->inputs[i]);
	if (!err)
		err = sql_warn_of_samples(data) ?: sql_row_file_sort(&table->rows);
	rows->count = table->rows.count;
	rows->on_disk = table->rows.cache;
	rows->items = table->rows.queue.held.items;
	rows->item_size = sizeof(struct record_row);
	return err;
}

static void unload_records(void *data)
{
	struct record_rows *table = data;

	array_for_each(source, &table->sources)
		free(source->names.items);
	free(table->sources.items);
	sql_row_file_free(&table->rows);
}

struct record_view {
	const struct record_row *row;
	const struct record_source *source;
	bool is_ft, is_st;
};

static inline struct record_view view_of(const struct record_rows *table, size_t row)
{
	struct record_view view = { .row = sql_row_file_get(&table->rows, row) };

	view.source = &table->sources.items[view.row->source];
	view.is_st = view.source->stream && view.source->stream->kind == STREAM_SCHED;
	view.is_ft = view.source->stream && !view.is_st;
	return view;
}

static const char *event_of(struct record_view view)
{
	if (view.is_ft)
		return view.source->names.items[view.row->ft.event].text;
	if (view.is_st)
		return st_type_name(view.row->st.type);
	return view.row->logged.name;
}

static struct sql_value pid_of(struct record_view view)
{
	if (view.is_st)
		return sql_integer(view.row->st.pid);
	return sql_integer_if(view.is_ft, ft_pid(&view.row->ft));
}

static struct sql_value value_of(struct record_view view)
{
	if (view.is_ft)
		return sql_integer_if(
			view.source->input->manifest.events.events[view.row->ft.event].kind ==
				EVENT_VALUE,
			(int64_t)ft_time(&view.row->ft));
	if (view.is_st)
		return sql_integer_if(view.row->st.has_value, view.row->st.value);
	return sql_integer(view.row->logged.data);
}

#define RECORD_ROW                                            \
	SQL_LET struct record_view view = view_of(data, row); \
	SQL_LET struct record_row *it = view.row
#define OF_ANY(from_ft, from_st, from_log)            \
	sql_integer(view.is_ft ? (int64_t)(from_ft) : \
		    view.is_st ? (int64_t)(from_st) : \
				 (int64_t)(from_log))
#define OF_OVERHEAD(value) (view.is_ft ? (value) : sql_text(NULL))
/* clang-format off */
#define RECORD_COLUMNS(X, T) \
	X(T, ts, INTEGER, SORTED, sql_integer_if(it->time != NO_TIME, it->time)) \
	X(T, event, TEXT, UNSORTED, sql_text(event_of(view))) \
	X(T, event_id, INTEGER, UNSORTED, OF_ANY(it->ft.event, it->st.type, it->logged.type)) \
	X(T, cpu, INTEGER, UNSORTED, OF_ANY(it->ft.cpu, it->st.cpu, it->logged.process)) \
	X(T, pid, INTEGER, UNSORTED, pid_of(view)) \
	X(T, job, INTEGER, UNSORTED, sql_integer_if(view.is_st && it->st.job, it->st.job)) \
	X(T, value, INTEGER, UNSORTED, value_of(view)) \
	X(T, seq, INTEGER, UNSORTED, OF_OVERHEAD(sql_integer(it->ft.seq))) \
	X(T, rt, INTEGER, UNSORTED, OF_OVERHEAD(sql_integer(ft_task_type(&it->ft) == FT_TASK_REAL_TIME))) \
	X(T, irq, INTEGER, UNSORTED, OF_OVERHEAD(sql_integer(ft_irq_flag(&it->ft)))) \
	X(T, irqs, INTEGER, UNSORTED, OF_OVERHEAD(sql_integer(ft_irq_count(&it->ft)))) \
	X(T, input, TEXT, UNSORTED, sql_text(view.source->input->path)) \
	X(T, stream, TEXT, UNSORTED, sql_text(view.source->stream ? view.source->stream->name : NULL)) \
	X(T, record, INTEGER, UNSORTED, sql_integer(it->index))
/* clang-format on */

SQL_TABLE(records, RECORD, .data_size = sizeof(struct record_rows), .load = load_records,
	  .unload = unload_records);
