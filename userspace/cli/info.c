// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "base/array.h"
#include "base/message.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "input/reader.h"
#include "cli/command.h"
#include "render/info_text.h"
#include "cli/options/input_args.h"
#include "render/json_print.h"
#include "render/stream_table.h"

struct request {
	struct input_args args;
	enum table_format format;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct request *request = state->input;

	if (key != ARGP_KEY_INIT)
		return ARGP_ERR_UNKNOWN;
	state->child_inputs[0] = &request->args;
	state->child_inputs[1] = &request->format;
	return 0;
}

static const struct argp_child children[] = { { .argp = &input_argp },
					      { .argp = &table_argp },
					      { 0 } };

static const struct argp argp = {
	.parser = parse_option,
	.doc = "Say what each capture or file is, how it was made, and what was lost or rejected.\v"
	       "JSON is one object for each input, and CSV one row for each stream.",
	.children = children,
};

/* A stream that has to be read, since no manifest has its counters. */
struct census {
	struct input *input;
	struct stream_info *stream;
	struct event_set seen;
};

static int note_events(void *context, const void *records, size_t count)
{
	const struct ft_record *record = records;
	struct census *census = context;

	for (size_t i = 0; i < count; i++)
		census->seen.has[record[i].event] = true;
	return 0;
}

static void forget_events(void *context)
{
	((struct census *)context)->seen = (struct event_set){ 0 };
}

static void set_recorded(struct manifest *manifest, const struct event_set *seen)
{
	manifest->recorded = (struct event_set){ 0 };
	for (unsigned int id = 0; id < FT_MARKED; id++) {
		const struct event *event = event_by_id(&manifest->events, id);

		manifest->recorded.has[event ? event->id : id] |= seen->has[id];
	}
}

/* From here on, "cleaned" only says that the counters are known. A lone .clean has none. */
static int take_census(void *context, size_t index)
{
	static const struct stream_visitor visitor = { note_events, forget_events };
	struct census *census = (struct census *)context + index;
	struct manifest *manifest = &census->input->manifest;
	int err = stream_scan(census->input, census->stream, VIEW_CLEAN, &visitor, census);

	stream_set_counted(census->stream, census->input);
	if (census->input->kind == INPUT_TRACE)
		set_recorded(manifest, &census->seen);
	return err;
}

static int count_streams(struct input *inputs, size_t count)
{
	ARRAY_OF(struct census) censuses = { 0 };
	uint64_t bytes = 0;
	int err = 0;

	for (struct input *input = inputs; input != inputs + count; input++) {
		for (size_t i = 0; i < input->manifest.stream_count && !err; i++) {
			struct stream_info *stream = &input->manifest.streams[i];

			if (stream->kind == STREAM_SCHED ||
			    (stream->cleaned && input->kind == INPUT_CAPTURE))
				continue;
			bytes += stream->counters.records * sizeof(struct ft_record);
			err = array_add(&censuses,
					(struct census){ .input = input, .stream = stream });
		}
	}
	progress_begin(bytes);
	if (!err)
		err = parallel_run(censuses.count, take_census, censuses.items);
	progress_end();
	free(censuses.items);
	return err;
}

static json_t *log_json(const struct alog *log)
{
	json_t *states = json_array();

	for (size_t i = 0; i < log->state_count; i++)
		json_array_append_new(states, json_pack("{so si si}", "name",
							json_text(log->states[i].name),
							"start_event", log->states[i].start_event,
							"end_event", log->states[i].end_event));
	return json_pack("{so sI sI sI sI so}", "creator",
			 log->creator ? json_text(log->creator) : json_null(), "records",
			 (json_int_t)log->record_count, "processes", (json_int_t)log->process_count,
			 "first_ns", (json_int_t)log->first_ns, "last_ns", (json_int_t)log->last_ns,
			 "states", states);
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
		for (size_t i = 1; i < STREAM_COUNTERS; i++)
			if (!stream_is_counted(&input->manifest.streams[index]))
				json_object_set_new(stream, stream_counters[i].name, json_null());
	}
	return json;
}

static const char *type_name(const struct input *input)
{
	static const char *const names[] = { [INPUT_CAPTURE] = "capture",
					     [INPUT_TRACE] = "overheads",
					     [INPUT_SAMPLES] = "float32",
					     [INPUT_ALOG] = "alog" };

	if (input->kind == INPUT_TRACE && input->manifest.streams->kind == STREAM_SCHED)
		return "sched";
	return names[input->kind];
}

static int print_json(const struct input *input)
{
	json_t *json = json_pack("{so ss sI}", "input", json_text(input->path), "type",
				 type_name(input), "bytes", (json_int_t)input->size);
	json_t *rest;

	if (input->kind == INPUT_SAMPLES)
		rest = json_pack("{sI}", "samples", (json_int_t)(input->size / sizeof(float)));
	else
		rest = input->kind == INPUT_ALOG ? log_json(&input->alog) : trace_json(input);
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

static int print_all(const struct input *inputs, size_t count, enum table_format format)
{
	int err = 0;

	if (format == TABLE_CSV)
		return print_csv(inputs, count);
	for (size_t i = 0; i < count && !err; i++) {
		if (i && format == TABLE_ALIGNED)
			putchar('\n');
		err = format == TABLE_JSON ? print_json(&inputs[i]) : info_print_text(&inputs[i]);
	}
	return err;
}

static int run(int argc, char **argv)
{
	struct request request = { .args.may_repeat = true };
	struct input *inputs;
	int err;

	argp_parse(&argp, argc, argv, 0, NULL, &request);
	inputs = inputs_open(&request.args);
	if (!inputs)
		return STATUS_FAILURE;
	err = count_streams(inputs, request.args.count);
	if (!err)
		err = print_all(inputs, request.args.count, request.format);
	inputs_close(inputs, request.args.count);
	return status_of(err);
}

COMMAND(info, .name = "info", .summary = "Say what a capture or a file holds", .run = run);
