// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>

#include "export/alog_writer.h"
#include "base/common.h"
#include "base/decimal.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "clean/relay.h"
#include "input/formats/alog_line.h"

/* The format's readers keep a timestamp in 32 bits. */
#define ROLLOVER_US (INT64_C(1) << 32)
#define FLUSH_BYTES (64 * KIB)
#define HELD_EVENTS ((size_t)1 << 19)
#define PROGRESS_EVENTS 65536
#define NUMBERS_SIZE ((size_t)8 * (DECIMAL_MAX_DIGITS + 2))

/* Few entries have a task or a comment, so those are kept apart. The comment follows this. */
struct extra {
	int64_t task;
	size_t length;
};

struct printer {
	const struct alog_writer *writer;
	FILE *out;
	size_t used;
	char buffer[FLUSH_BYTES + NUMBERS_SIZE + ALOG_MAX_LINE];
};

void alog_writer_init(struct alog_writer *writer, bool keeps_order)
{
	*writer = (struct alog_writer){ .events = { .row_size = sizeof(struct alog_entry),
						    .held_rows = HELD_EVENTS,
						    .keeps_order = keeps_order } };
}

static int add_extra(struct alog_writer *writer, const struct log_entry *record, size_t *place)
{
	const struct extra extra = { record->task, MIN(record->comment_length, ALOG_MAX_LINE) };

	*place = MAX(writer->extras.count, 1);
	writer->extras.count = *place + sizeof(extra) + extra.length;
	if (array_reserve(&writer->extras, writer->extras.count))
		return -ENOMEM;
	memcpy(writer->extras.items + *place, &extra, sizeof(extra));
	if (extra.length)
		memcpy(writer->extras.items + *place + sizeof(extra), record->comment,
		       extra.length);
	return 0;
}

static int send_batch(struct alog_writer *writer)
{
	size_t count = writer->batched;

	writer->batched = 0;
	return writer->outlet->visit(writer->outlet_context, writer->batch, count);
}

static int queue_events(void *queue, const void *entries, size_t count)
{
	return time_queue_add_many(queue, entries, count);
}

struct gathering {
	struct alog_writer *writer;
	int (*add_all)(void *context);
	void *context;
};

static int gather(void *source, const struct stream_visitor *outlet, void *outlet_context)
{
	const struct gathering *gathering = source;

	gathering->writer->outlet = outlet;
	gathering->writer->outlet_context = outlet_context;
	return gathering->add_all(gathering->context) ?: send_batch(gathering->writer);
}

int alog_writer_gather(struct alog_writer *writer, bool is_long, int (*add_all)(void *context),
		       void *context)
{
	static const struct stream_visitor to_queue = { .visit = queue_events };
	struct gathering gathering = { writer, add_all, context };

	if (is_long && parallel_cores() > 1)
		return relay_scan(gather, &gathering, sizeof(struct alog_entry), &to_queue,
				  &writer->events);
	return gather(&gathering, &to_queue, &writer->events);
}

int alog_writer_add(struct alog_writer *writer, const struct log_entry *record)
{
	struct alog_entry entry = { record->time_ns, record->data, record->type, record->cpu, 0 };

	if ((record->task || record->comment_length) && add_extra(writer, record, &entry.extra))
		return -ENOMEM;
	if (!alog_is_record(record->type))
		return array_add(&writer->definitions, entry);
	if (!writer->event_count++)
		writer->first_ns = writer->last_ns = entry.time_ns;
	writer->first_ns = MIN(writer->first_ns, entry.time_ns);
	writer->last_ns = MAX(writer->last_ns, entry.time_ns);
	writer->process_count = MAX(writer->process_count, entry.process + 1);
	writer->batch[writer->batched++] = entry;
	return writer->batched < ALOG_BATCH ? 0 : send_batch(writer);
}

static inline __attribute__((always_inline)) char *put_field(char *at, int64_t value)
{
	at = decimal_put_signed(at, value);
	*at = ' ';
	return at + 1;
}

/* The cycle and the timestamp. Times before 0 are all in cycle 0. */
static char *put_time(char *at, int64_t ns, bool keeps_fraction)
{
	uint64_t magnitude = ns < 0 ? -ns : ns, us = magnitude / NS_PER_US;

	if (ns < 0)
		at = decimal_put(stpcpy(at, "0 -"), us);
	else
		at = decimal_put(put_field(at, (int64_t)(us / ROLLOVER_US)), us % ROLLOVER_US);
	if (keeps_fraction && magnitude % NS_PER_US)
		at += sprintf(at, ".%03d", (int)(magnitude % NS_PER_US));
	return at;
}

static void flush(struct printer *printer)
{
	fwrite(printer->buffer, 1, printer->used, printer->out);
	printer->used = 0;
}

static void print_entry(struct printer *printer, const struct alog_entry *entry)
{
	const char *extras = printer->writer->extras.items;
	char *at = printer->buffer + printer->used;
	struct extra extra = { 0 };

	if (entry->extra)
		memcpy(&extra, extras + entry->extra, sizeof(extra));
	at = put_field(put_field(at, entry->type), entry->process);
	at = put_field(put_field(at, extra.task), entry->data);
	at = put_time(at, entry->time_ns, printer->writer->keeps_fractions);
	if (extra.length) {
		*at++ = ' ';
		at = mempcpy(at, extras + entry->extra + sizeof(extra), extra.length);
	}
	*at++ = '\n';
	printer->used = at - printer->buffer;
	if (printer->used >= FLUSH_BYTES)
		flush(printer);
}

static void print_header(struct printer *printer)
{
	const struct alog_writer *writer = printer->writer;
	int64_t cycles = MAX(writer->last_ns, 0) / NS_PER_US / ROLLOVER_US + 1;

	fprintf(printer->out, "%d " ALOG_SIGNATURE "\n", ALOG_CREATOR);
	fprintf(printer->out, "%d 0 0 %" PRIu64 " 0 0\n", ALOG_EVENT_COUNT, writer->event_count);
	fprintf(printer->out, "%d 0 0 %" PRIu32 " 0 0\n", ALOG_PROCESS_COUNT,
		writer->process_count);
	fprintf(printer->out, "%d 0 0 1 0 0\n", ALOG_TASK_COUNT);
	fprintf(printer->out, "%d 0 0 %" PRId64 " 0 0\n", ALOG_TYPE_COUNT, writer->type_count);
	fprintf(printer->out, "%d 0 0 %" PRId64 " 0 0\n", ALOG_CYCLE_COUNT, cycles);
	fprintf(printer->out, "%d 0 0 0 0 %" PRId64 "\n", ALOG_ROLLOVER,
		cycles > 1 ? ROLLOVER_US : 0);
	print_entry(printer,
		    &(struct alog_entry){ .time_ns = writer->first_ns, .type = ALOG_START_TIME });
	print_entry(printer,
		    &(struct alog_entry){ .time_ns = writer->last_ns, .type = ALOG_END_TIME });
}

int alog_writer_print(struct alog_writer *writer, FILE *out)
{
	struct printer printer = { .writer = writer, .out = out };
	const struct alog_entry *event;
	int err = time_queue_sort(&writer->events);

	if (err)
		return err;
	print_header(&printer);
	array_for_each(definition, &writer->definitions)
		print_entry(&printer, definition);
	progress_extend(writer->event_count * sizeof(struct alog_entry));
	for (uint64_t count = 1; (event = time_queue_next(&writer->events)); count++) {
		print_entry(&printer, event);
		if (count % PROGRESS_EVENTS == 0)
			progress_advance(PROGRESS_EVENTS * sizeof(*event));
	}
	flush(&printer);
	return writer->events.reader.err;
}

void alog_writer_free(struct alog_writer *writer)
{
	free(writer->definitions.items);
	time_queue_close(&writer->events);
	free(writer->extras.items);
}
