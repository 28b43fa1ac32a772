// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>

#include "base/common.h"
#include "base/text.h"
#include "base/units.h"
#include "render/info.h"
#include "render/json_print.h"
#include "render/stream_table.h"

#define LABEL_WIDTH 16
#define LINE_WIDTH 80

static void put_label(const char *label)
{
	int length = printf("  %s", text_excerpt(label).text);

	printf("%*s", MAX(LABEL_WIDTH - length, 1), "");
}

static void put_scalar(const json_t *value)
{
	char *text;

	if (json_is_string(value)) {
		text_put(stdout, json_string_value(value));
		return;
	}
	text = json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
	fputs(text ? text : "?", stdout);
	free(text);
}

static void put_value(json_t *value)
{
	const char *key, *separator = "";
	size_t index;
	json_t *part;

	json_array_foreach(value, index, part) {
		fputs(index ? " " : "", stdout);
		put_scalar(part);
	}
	json_object_foreach(value, key, part) {
		printf("%s%s=", separator, text_excerpt(key).text);
		put_scalar(part);
		separator = " ";
	}
	if (!json_is_array(value) && !json_is_object(value))
		put_scalar(value);
}

static void print_fact(const char *key, json_t *value)
{
	if (json_is_null(value))
		return;
	put_label(key);
	put_value(value);
	putchar('\n');
}

static void print_clock(const struct trace_clock *clock)
{
	put_label("clock");
	if (clock->hz <= 0)
		puts("rate unknown, so rule 3 is skipped (--clock-rate gives it)");
	else
		printf("%.6g %s, %u bits%s\n", clock->hz / (clock->hz < 1e9 ? 1e6 : 1e9),
		       clock->hz < 1e9 ? "MHz" : "GHz", clock->bits,
		       clock_allows_ties(clock) ? ", ties are in order" : "");
}

/* A list of words, which goes on under its label. */
static void put_word(int *column, const char *label, const char *word)
{
	if (*column && *column + 1 + (int)strlen(word) > LINE_WIDTH) {
		putchar('\n');
		*column = 0;
		label = "";
	}
	if (*column) {
		*column += printf(" %s", word);
	} else {
		put_label(label);
		*column = LABEL_WIDTH + printf("%s", word);
	}
}

static void print_events(const struct manifest *manifest)
{
	int column = 0;

	for (int id = 0; id < FT_EVENT_IDS; id++) {
		const struct event *event = event_by_id(&manifest->events, id);
		char name[EVENT_RECORD_NAME_SIZE];

		if (manifest->recorded.has[id])
			put_word(&column, "events",
				 event ? event->name :
					 event_record_name(&manifest->events, id, name));
	}
	if (column)
		putchar('\n');
}

static void print_facts(json_t *facts)
{
	const char *key;
	json_t *value, *word;
	size_t index;

	json_object_foreach(facts, key, value) {
		int column = 0;

		json_array_foreach(value, index, word)
			put_word(&column, key, text_excerpt(json_string_value(word)).text);
		if (column)
			putchar('\n');
		if (!json_is_array(value))
			print_fact(key, value);
	}
	json_decref(facts);
}

static uint64_t part_records(const struct stream_info *stream, size_t part)
{
	return MIN(part_end(&stream->parts, part), stream->counters.records) -
	       part_first(&stream->parts, part);
}

static bool is_joined(const struct stream_info *stream)
{
	return stream->parts.count > 1 || (stream->parts.count && stream->parts.items->stray_bytes);
}

/* A schedule has no sequence numbers to tell loss by, and a single part has its stream's. */
static int64_t part_lost(const struct stream_info *stream, size_t part)
{
	if (stream->kind == STREAM_SCHED)
		return -1;
	return (int64_t)(stream->parts.count > 1 ? stream->parts.items[part].lost :
						   stream->counters.lost);
}

static int print_parts(const struct stream_info *stream)
{
	static const struct table_column columns[] = {
		{ "stream", 0 }, { "part", 0 },	   { "recording", 0 }, { "stray_bytes", 0 },
		{ "offset", 0 }, { "records", 0 }, { "lost", 0 },
	};
	struct table *table;

	putchar('\n');
	table = table_begin(stdout, TABLE_ALIGNED, columns, ARRAY_SIZE(columns));
	if (!table)
		return -ENOMEM;
	for (size_t i = 0; i < stream->parts.count; i++) {
		const struct stream_part *part = &stream->parts.items[i];

		table_text(table, stream->name);
		table_int(table, (int64_t)i + 1);
		table_int_if(table, stream->kind != STREAM_SCHED, part->recording + 1);
		table_int(table, (int64_t)part->stray_bytes);
		table_int(table, (int64_t)part->offset);
		table_int(table, (int64_t)part_records(stream, i));
		table_int_if(table, part_lost(stream, i) >= 0, part_lost(stream, i));
	}
	return table_end(table);
}

static json_t *parts_json(const struct stream_info *stream)
{
	json_t *array = json_array();

	for (size_t i = 0; i < stream->parts.count; i++) {
		const struct stream_part *part = &stream->parts.items[i];
		bool is_sched = stream->kind == STREAM_SCHED;

		json_array_append_new(
			array,
			json_pack("{so sI sI sI so}", "recording",
				  is_sched ? json_null() : json_integer(part->recording + 1),
				  "stray_bytes", (json_int_t)part->stray_bytes, "offset",
				  (json_int_t)part->offset, "records",
				  (json_int_t)part_records(stream, i), "lost",
				  is_sched ? json_null() : json_integer(part_lost(stream, i))));
	}
	return array;
}

static int print_streams(const struct manifest *manifest)
{
	int err;

	put_label("byte_order");
	puts(manifest_byte_order(manifest));
	if (manifest_has_overheads(manifest))
		print_clock(&manifest->clock);
	print_events(manifest);
	putchar('\n');
	err = stream_table_print(stdout, TABLE_ALIGNED, manifest->streams, manifest->stream_count);
	for (size_t i = 0; i < manifest->stream_count && !err; i++)
		if (is_joined(&manifest->streams[i]))
			err = print_parts(&manifest->streams[i]);
	return err;
}

static const char *condition(const struct input *input)
{
	if (input->size_differs)
		return ", incomplete: its files are not as long as its manifest says";
	if (input->manifest.complete)
		return input->is_directory ? ", complete" : "";
	return ", incomplete: its recording is under way, or was cut short (`preen clean' finishes it)";
}

static int print_text(const struct input *input)
{
	const char *key;
	json_t *value;

	text_put(stdout, input->path);
	printf(": %s%s\n", input->format->description, condition(input));
	json_object_foreach(input->manifest.about, key, value)
		print_fact(key, value);
	put_label("size");
	puts(format_size(input->size).text);
	if (input->format->facts)
		print_facts(input->format->facts(input, true));
	return input->format->open_stream ? print_streams(&input->manifest) : 0;
}

static json_t *trace_json(const struct input *input)
{
	json_t *json = manifest_json(&input->manifest), *stream;
	size_t index;

	json_object_set_new(json, "complete",
			    json_boolean(input->manifest.complete && !input->size_differs));
	json_object_del(json, "directory");
	json_array_foreach(json_object_get(json, "streams"), index, stream) {
		json_object_del(stream, "cleaned");
		if (is_joined(&input->manifest.streams[index]))
			json_object_set_new(stream, "parts",
					    parts_json(&input->manifest.streams[index]));
		for (size_t i = 1; i < STREAM_COUNTERS; i++)
			if (!input->manifest.streams[index].counted)
				json_object_set_new(stream, stream_counters[i].name, json_null());
	}
	return json;
}

static int print_json(const struct input *input)
{
	const struct input_format *format = input->format;
	json_t *json = json_pack("{so ss sI}", "input", json_text(input->path), "type",
				 format->name, "bytes", (json_int_t)input->size);
	json_t *rest = format->facts ? format->facts(input, false) : trace_json(input);

	if (json_object_update_missing(json, rest)) {
		json_decref(json);
		json = NULL;
	}
	json_decref(rest);
	return json_print(json);
}

static int print_csv(const struct input *inputs, size_t count)
{
	struct table *table = stream_table_begin(stdout, TABLE_CSV);

	if (!table)
		return -ENOMEM;
	for (const struct input *input = inputs; input != inputs + count; input++)
		for (size_t i = 0; i < input->manifest.stream_count; i++)
			stream_table_add(table, input->path, &input->manifest.streams[i]);
	return table_end(table);
}

int info_print(const struct input *inputs, size_t count, enum table_format format)
{
	int err = 0;

	if (format == TABLE_CSV)
		return print_csv(inputs, count);
	for (size_t i = 0; i < count && !err; i++) {
		if (i && format == TABLE_ALIGNED)
			putchar('\n');
		err = format == TABLE_JSON ? print_json(&inputs[i]) : print_text(&inputs[i]);
	}
	return err;
}
