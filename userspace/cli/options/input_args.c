// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "base/common.h"
#include "base/files.h"
#include "base/message.h"
#include "base/units.h"
#include "cli/options/input_args.h"

enum {
	OPTION_CLOCK_RATE = 0x100,
	OPTION_EVENT_TABLE,
	OPTION_INPUT_FORMAT
};

/* Outside these, the number was meant for another unit: 2600GHz, or 2.6Hz. */
#define SLOWEST_HZ 1e3
#define FASTEST_HZ 100e9

static bool parse_format(const char *text, struct input_options *options)
{
	static const struct {
		const char *name;
		enum data_format format;
		bool has_byte_order, big_endian;
	} formats[] = {
		{ "overheads", DATA_OVERHEADS, false, false },
		{ "overheads-le", DATA_OVERHEADS, true, false },
		{ "overheads-be", DATA_OVERHEADS, true, true },
		{ "sched", DATA_SCHED, false, false },
		{ "sched-le", DATA_SCHED, true, false },
		{ "sched-be", DATA_SCHED, true, true },
		{ "float32", DATA_SAMPLES, true, FT_BIG_ENDIAN },
		{ "alog", DATA_ALOG, true, FT_BIG_ENDIAN },
	};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (!strcasecmp(text, formats[i].name)) {
			options->forced.format = formats[i].format;
			options->forced.big_endian = formats[i].big_endian;
			options->forced_byte_order = formats[i].has_byte_order;
			return true;
		}
	}
	return false;
}

static error_t parse_trace_option(int key, char *arg, struct argp_state *state)
{
	struct input_options *options = state->input;

	switch (key) {
	case OPTION_CLOCK_RATE:
		if (parse_rate(arg, &options->clock_hz) || options->clock_hz < SLOWEST_HZ ||
		    options->clock_hz > FASTEST_HZ)
			argp_error(
				state,
				"--clock-rate takes a rate from 1kHz to 100GHz with its unit, such as 2.6GHz or 24MHz, not '%s'",
				arg);
		return 0;
	case OPTION_INPUT_FORMAT:
		if (!parse_format(arg, options))
			argp_error(
				state,
				"--input-format takes overheads or sched (either with -le or -be), float32 or alog, not '%s'",
				arg);
		return 0;
	case OPTION_EVENT_TABLE:
		if (options->event_table)
			argp_error(state,
				   "--event-table can be given once; put all events in one file");
		options->event_table = arg;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option trace_options[] = {
	{ "clock-rate", OPTION_CLOCK_RATE, "RATE", 0,
	  "The rate of the timestamps, such as 2.6GHz, where nothing else gives it", 0 },
	{ "input-format", OPTION_INPUT_FORMAT, "FORMAT", 0,
	  "Say what an ambiguous file is: overheads or sched (either with -le or -be), float32 or alog",
	  0 },
	{ "event-table", OPTION_EVENT_TABLE, "FILE", 0, "Add a kernel fork's events from FILE", 0 },
	{ 0 },
};

const struct argp trace_options_argp = { .options = trace_options, .parser = parse_trace_option };

static error_t parse_input_option(int key, char *arg, struct argp_state *state)
{
	struct input_args *args = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &args->options;
		return 0;
	case ARGP_KEY_ARGS:
		args->paths = state->argv + state->next;
		args->count = state->argc - state->next;
		return 0;
	case ARGP_KEY_NO_ARGS:
		argp_error(state, "name a capture or a trace file, or - for standard input");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_child input_children[] = { { .argp = &trace_options_argp }, { 0 } };

const struct argp input_argp = {
	.parser = parse_input_option,
	.args_doc = "INPUT...",
	.children = input_children,
};

struct input *inputs_open(const struct input_args *args)
{
	struct input *inputs = calloc(args->count, sizeof(*inputs));

	if (!inputs) {
		fail_errno(ENOMEM, "opening the inputs");
		return NULL;
	}
	/* A campaign has thousands of files. */
	allow_many_files();
	for (size_t i = 0; i < args->count; i++) {
		if (input_open(&inputs[i], args->paths[i], &args->options)) {
			inputs_close(inputs, i);
			return NULL;
		}
	}
	if (args->may_repeat || args->count == 1 || !inputs_refuse_repeats(inputs, args->count))
		return inputs;
	inputs_close(inputs, args->count);
	return NULL;
}

void inputs_close(struct input *inputs, size_t count)
{
	for (size_t i = 0; i < count; i++)
		input_close(&inputs[i]);
	free(inputs);
}
