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
	struct input *inputs;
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

static int visit_overheads(void *dump, const void *records, size_t count)
{
	return dump_overheads(dump, records, count);
}

static int visit_sched(void *dump, const void *records, size_t count)
{
	return dump_sched(dump, records, count);
}

struct log_dump {
	struct dump *dump;
	const struct alog *log;
};

static int visit_alog(void *context, const struct alog_record *record)
{
	const struct log_dump *to = context;

	return dump_alog(to->dump, to->log, record);
}

static int print_log(struct dump *dump, const struct input *input)
{
	static const struct alog_visitor visitor = { .record = visit_alog };
	struct log_dump to = { dump, &input->alog };

	dump_stream(dump, input->path, NULL);
	return alog_scan(&input->alog, &visitor, &to);
}

static int print_stream(struct dump *dump, const struct request *request, const struct input *input,
			struct stream_info *stream)
{
	const struct stream_visitor visitor = {
		.visit = stream->kind == STREAM_SCHED ? visit_sched : visit_overheads,
	};
	char name[PATH_MAX + STREAM_NAME_SIZE];

	/* Streams of different inputs can have one name. */
	if (request->args.count == 1)
		snprintf(name, sizeof(name), "%s", stream->name);
	else if (input->kind == INPUT_CAPTURE)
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
		const struct input *input = &request->inputs[i];

		if (input->kind == INPUT_ALOG && kinds & DUMP_ALOG)
			err = print_log(dump, input);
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
		const struct input *input = &request->inputs[i];

		if (input->kind == INPUT_SAMPLES)
			return fail(EINVAL,
				    "%s: is %s, which has no records; `preen stats' reads it",
				    input->path, input_describe(input));
		if (input->kind == INPUT_ALOG)
			*kinds |= DUMP_ALOG;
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
	bool is_one_file = request->args.count == 1 && request->inputs->kind != INPUT_CAPTURE;
	unsigned int kinds = 0;
	int err = find_kinds(request, &kinds);

	if (!err && request->format != TABLE_ALIGNED)
		return print_table(request, kinds | DUMP_NAMED);
	for (unsigned int kind = DUMP_OVERHEADS; kind <= DUMP_ALOG && !err; kind <<= 1) {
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
	request.inputs = inputs_open(&request.args);
	if (!request.inputs)
		return STATUS_FAILURE;
	err = print_tables(&request);
	inputs_close(request.inputs, request.args.count);
	return status_of(err);
}

COMMAND(dump, .name = "dump", .summary = "Print every record", .run = run);
