// SPDX-License-Identifier: GPL-2.0-only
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

/* Records can have either byte order, which an ending of -le or -be then gives. */
static bool parse_format(const char *text, struct input_options *options)
{
	for (const struct input_format *const *format = input_formats; *format; format++) {
		const char *ending = text + strlen((*format)->name);
		bool has_order = (*format)->is_one_stream;

		if (strncasecmp(text, (*format)->name, strlen((*format)->name)) != 0 ||
		    (*ending && (!has_order || (strcasecmp(ending, "-le") != 0 &&
						strcasecmp(ending, "-be") != 0))))
			continue;
		options->forced.format = *format;
		options->forced.big_endian = *ending ? !strcasecmp(ending, "-be") : FT_BIG_ENDIAN;
		options->forced_byte_order = *ending || !has_order;
		return true;
	}
	return false;
}

/* Returns the names as a list for people. */
static const char *format_names(void)
{
	static char names[256];
	char *end = names;

	for (const struct input_format *const *format = input_formats; *format; format++)
		end += sprintf(end, "%s%s%s",
			       end == names ? "" :
			       format[1]    ? ", " :
					      " or ",
			       (*format)->name, (*format)->is_one_stream ? "[-le|-be]" : "");
	return names;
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
			argp_error(state, "--input-format takes %s, not '%s'", format_names(), arg);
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
	{ "input-format", OPTION_INPUT_FORMAT, "FORMAT", 0, "Say what an ambiguous file is", 0 },
	{ "event-table", OPTION_EVENT_TABLE, "FILE", 0, "Add a kernel fork's events from FILE", 0 },
	{ 0 },
};

static char *add_format_names(int key, const char *text, void *input)
{
	char *longer;

	return key == OPTION_INPUT_FORMAT && asprintf(&longer, "%s: %s", text, format_names()) > 0 ?
		       longer :
		       (char *)text;
}

const struct argp trace_options_argp = { .options = trace_options,
					 .parser = parse_trace_option,
					 .help_filter = add_format_names };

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
