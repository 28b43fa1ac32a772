// SPDX-License-Identifier: GPL-2.0-only
/* samples and messages. */
#include <stdlib.h>

#include "analyze/timeline.h"
#include "sql/data.h"
#include "base/message.h"
#include "base/time_sort.h"

struct sample_rows {
	struct sql_data *shared;
	struct spans spans;
	ARRAY_OF(struct span) rows;
};

static int add_span(void *context, const struct span *span, const struct span_kind *kind)
{
	struct sample_rows *table = context;

	return array_add(&table->rows, *span);
}

static int load_samples(struct sql_data *data, struct sql_rows *rows)
{
	struct sample_rows *table = rows->data;
	int err = spans_open(&table->spans, data->runs, data->options);

	table->shared = data;
	if (!err)
		err = spans_scan(&table->spans, add_span, table);
	if (!err)
		err = sql_warn_of_samples(data);
	if (err)
		return err;
	spans_note_left_out(&table->spans);
	if (!table->spans.sources.count)
		note_no_samples(&table->spans.sources, (uint64_t[VERDICTS]){ 0 });
	SQL_ROWS_ARE(rows, &table->rows);
	return time_sort(table->rows.items, rows->count, sizeof(struct span));
}

static void unload_samples(void *data)
{
	struct sample_rows *table = data;

	spans_close(&table->spans);
	free(table->rows.items);
}

static struct sql_value time_or_null(int64_t time)
{
	return sql_integer_if(time != NO_TIME, time);
}

static struct sql_value utid_of(const struct sample_rows *table, const struct span *span,
				const struct span_kind *kind)
{
	if (!sample_has_pid(&kind->sample, span->pid))
		return sql_text(NULL);
	return sql_utid(table->shared, kind->source->input->run, span->pid, span->time);
}

#define SAMPLE_ROW                                                              \
	SQL_LET struct sample_rows *table = data;                               \
	SQL_LET struct span *span = &table->rows.items[row];                    \
	SQL_LET struct span_kind *kind = &table->spans.kinds.items[span->kind]; \
	SQL_LET struct stream_info *stream = kind->source->stream
/* clang-format off */
#define SAMPLE_COLUMNS(X, T) \
	X(T, ts, INTEGER, SORTED, time_or_null(span->time)) \
	X(T, dur, REAL, UNSORTED, sql_real(span_ns(span, kind))) \
	X(T, unit, TEXT, UNSORTED, sql_text(kind->sample.hz > 0 ? "ns" : "cycles")) \
	X(T, overhead, TEXT, UNSORTED, sql_text(kind->sample.name)) \
	X(T, cpu, INTEGER, UNSORTED, sql_integer_if(span->time != NO_TIME, span->cpu)) \
	X(T, pid, INTEGER, UNSORTED, \
	  sql_integer_if(sample_has_pid(&kind->sample, span->pid), span->pid)) \
	X(T, utid, INTEGER, UNSORTED, utid_of(table, span, kind)) \
	X(T, input, TEXT, UNSORTED, sql_text(kind->source->input->path)) \
	X(T, stream, TEXT, UNSORTED, sql_text(stream ? stream->name : NULL)) \
	X(T, record, INTEGER, UNSORTED, sql_integer(span->record))
/* clang-format on */

SQL_TABLE(samples, SAMPLE, .data_size = sizeof(struct sample_rows), .load = load_samples,
	  .unload = unload_samples);

typedef ARRAY_OF(struct message) message_rows;

static int add_message(void *rows, const struct message *message)
{
	return array_add((message_rows *)rows, *message);
}

static int load_messages(struct sql_data *data, struct sql_rows *rows)
{
	message_rows *messages = rows->data;
	struct timeline timeline;
	int err = timeline_open(&timeline, data->runs, data->options);

	array_for_each(run, data->runs)
		err = err   ?:
			      timeline_scan(&timeline, run,
					    &(struct timeline_visitor){ .message = add_message },
					    messages);
	timeline_close(&timeline);
	if (!err && !messages->count)
		note("there are no messages: the inputs have no IPI that gave a sample, and no message of a log");
	SQL_ROWS_ARE(rows, messages);
	return err				 ?:
		       sql_warn_of_samples(data) ?:
		       time_sort(messages->items, messages->count, sizeof(struct message));
}

static void unload_messages(void *data)
{
	free(((message_rows *)data)->items);
}

static struct sql_value flight_time(const struct message *message)
{
	bool known = message->sent != NO_TIME && message->received != NO_TIME;

	return sql_integer_if(known, known ? message->received - message->sent : 0);
}

#define MESSAGE_ROW SQL_LET struct message *message = &((const message_rows *)data)->items[row]
/* clang-format off */
#define MESSAGE_COLUMNS(X, T) \
	X(T, ts, INTEGER, SORTED, time_or_null(message->sent)) \
	X(T, ts_end, INTEGER, UNSORTED, time_or_null(message->received)) \
	X(T, dur, INTEGER, UNSORTED, flight_time(message)) \
	X(T, sender, INTEGER, UNSORTED, sql_integer_if(message->sender != NO_SENDER, message->sender)) \
	X(T, receiver, INTEGER, UNSORTED, sql_integer(message->receiver)) \
	X(T, overhead, TEXT, UNSORTED, sql_text(message->ipi)) \
	X(T, sender_pid, INTEGER, UNSORTED, sql_integer_if(message->ipi, message->sender_pid)) \
	X(T, tag, INTEGER, UNSORTED, sql_integer_if(!message->ipi, message->tag)) \
	X(T, size, INTEGER, UNSORTED, sql_integer_if(!message->ipi, message->size))
/* clang-format on */

SQL_TABLE(messages, MESSAGE, .data_size = sizeof(message_rows), .load = load_messages,
	  .unload = unload_messages);
