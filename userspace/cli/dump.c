// SPDX-License-Identifier: GPL-2.0-only
#include "base/message.h"
#include "input/reader.h"
#include "cli/command.h"
#include "render/dump_rows.h"
#include "cli/options/input_args.h"

enum {
	OPTION_CLEAN = 0x300
};

struct request {
	struct input_args args;
	enum table_format format;
	enum stream_view view;
	struct runs runs;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct request *request = state->input;

	if (key == ARGP_KEY_INIT) {
		state->child_inputs[0] = &request->args;
		state->child_inputs[1] = &request->format;
	} else if (key == OPTION_CLEAN) {
		request->view = VIEW_CLEAN;
	} else {
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp_option options[] = {
	{ "clean", OPTION_CLEAN, NULL, 0,
	  "Show the records as analysis sees them: in order, and rejected ones as MARKED", 0 },
	{ 0 },
};

static const struct argp_child children[] = { { .argp = &input_argp },
					      { .argp = &table_argp },
					      { 0 } };

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.doc = "Print every record of captures, trace files and alog logs.",
	.children = children,
};

static unsigned int kind_of(const struct stream_info *stream)
{
	return stream->kind == STREAM_SCHED ? DUMP_SCHED : DUMP_OVERHEADS;
}

static int print_stream(struct dump *dump, const struct request *request, const struct input *input,
			struct stream_info *stream)
{
	const struct stream_visitor visitor = {
		.visit = stream->kind == STREAM_SCHED ? dump_sched : dump_overheads,
	};
	char name[PATH_MAX + STREAM_NAME_SIZE];

	/* Streams of different inputs can have one name. */
	if (request->args.count == 1)
		snprintf(name, sizeof(name), "%s", stream->name);
	else if (input->is_directory)
		snprintf(name, sizeof(name), "%s/%s", input->path, stream->name);
	else
		snprintf(name, sizeof(name), "%s", input->path);
	dump_stream(dump, name, &input->manifest.events);
	return stream_scan(input, stream, request->view, &visitor, dump);
}

static int print_table(const struct request *request, unsigned int kinds)
{
	struct dump *dump = dump_begin(stdout, request->format, kinds);
	int err = 0, end_err;

	if (!dump)
		return -ENOMEM;
	for (size_t i = 0; i < request->args.count && !err; i++) {
		const struct input *input = &request->runs.inputs[i];

		if (input->format->scan_entries && kinds & DUMP_ENTRIES) {
			dump_stream(dump, input->path, NULL);
			err = input->format->scan_entries(input, dump_log_entry, dump);
		}
		for (size_t s = 0; s < input->manifest.stream_count && !err; s++)
			if (kinds & kind_of(&input->manifest.streams[s]))
				err = print_stream(dump, request, input,
						   &input->manifest.streams[s]);
	}
	end_err = dump_end(dump);
	return err ? err : end_err;
}

static int find_kinds(const struct request *request, unsigned int *kinds)
{
	for (size_t i = 0; i < request->args.count; i++) {
		const struct input *input = &request->runs.inputs[i];

		if (!input->format->open_stream && !input->format->scan_entries)
			return fail(EINVAL,
				    "%s: is %s, which has no records; `preen stats' reads it",
				    input->path, input->format->description);
		if (input->format->scan_entries)
			*kinds |= DUMP_ENTRIES;
		for (size_t s = 0; s < input->manifest.stream_count; s++)
			*kinds |= kind_of(&input->manifest.streams[s]);
	}
	if (!*kinds)
		*kinds = DUMP_OVERHEADS;
	return 0;
}

/* People get a table for each kind of record, and programs one that has the columns of all. */
static int print_tables(const struct request *request)
{
	bool is_one_file = request->args.count == 1 && !request->runs.inputs->is_directory;
	unsigned int kinds = 0;
	int err = find_kinds(request, &kinds);

	if (!err && request->format != TABLE_ALIGNED)
		return print_table(request, kinds | DUMP_NAMED);
	for (unsigned int kind = DUMP_OVERHEADS; kind <= DUMP_ENTRIES && !err; kind <<= 1) {
		if (!(kinds & kind))
			continue;
		if (kinds & (kind - 1))
			putchar('\n');
		err = print_table(request, is_one_file ? kind : kind | DUMP_NAMED);
	}
	return err;
}

static int run(int argc, char **argv)
{
	struct request request = { .args.may_repeat = true, .view = VIEW_RAW };
	int err;

	argp_parse(&argp, argc, argv, 0, NULL, &request);
	err = runs_open(&request.runs, &request.args) ?: print_tables(&request);
	runs_close(&request.runs);
	return status_of(err);
}

COMMAND(dump, .name = "dump", .summary = "Print every record", .run = run);
