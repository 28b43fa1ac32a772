// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>

#include "base/common.h"
#include "base/text.h"
#include "base/units.h"
#include "render/info_text.h"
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

static void print_about(json_t *about)
{
	const char *key;
	json_t *value;

	json_object_foreach(about, key, value) {
		if (json_is_null(value))
			continue;
		put_label(key);
		put_value(value);
		putchar('\n');
	}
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

static void print_log(const struct alog *log)
{
	int column = 0;

	if (log->creator) {
		put_label("creator");
		puts(text_excerpt(log->creator).text);
	}
	put_label("records");
	printf("%" PRIu64 "\n", log->record_count);
	put_label("processes");
	printf("%" PRIu32 "\n", log->process_count);
	put_label("duration");
	puts(format_duration((double)(log->last_ns - log->first_ns)).text);
	for (size_t i = 0; i < log->state_count; i++)
		put_word(&column, "states", text_excerpt(log->states[i].name).text);
	if (column)
		putchar('\n');
}

static int print_streams(const struct manifest *manifest)
{
	put_label("byte_order");
	puts(manifest_byte_order(manifest));
	if (manifest_has_overheads(manifest))
		print_clock(&manifest->clock);
	print_events(manifest);
	putchar('\n');
	return stream_table_print(stdout, TABLE_ALIGNED, manifest->streams, manifest->stream_count);
}

static const char *condition(const struct input *input)
{
	if (input->size_differs)
		return ", incomplete: its files are not as long as its manifest says";
	if (input->manifest.complete)
		return input->kind == INPUT_CAPTURE ? ", complete" : "";
	return ", incomplete: its recording is under way, or was cut short (`preen clean' finishes it)";
}

int info_print_text(const struct input *input)
{
	text_put(stdout, input->path);
	printf(": %s%s\n", input_describe(input), condition(input));
	print_about(input->manifest.about);
	put_label("size");
	puts(format_size(input->size).text);
	if (input->kind == INPUT_SAMPLES) {
		put_label("samples");
		printf("%" PRIu64 "\n", input->size / sizeof(float));
	} else if (input->kind == INPUT_ALOG) {
		print_log(&input->alog);
	} else {
		return print_streams(&input->manifest);
	}
	return 0;
}
