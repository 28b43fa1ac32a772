// SPDX-License-Identifier: GPL-2.0-only
#include "analyze/choice.h"
#include "base/message.h"
#include "base/units.h"
#include "cli/command.h"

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

struct invocation {
	const struct command *command;
	struct input_args inputs;
	struct task_choice choice;
};

/* Takes the inputs, tells each group of options where its values go, and passes on the rest. */
static error_t parse_invocation(int key, char *arg, struct argp_state *state)
{
	struct invocation *call = state->input;
	const struct command *command = call->command;
	size_t i;

	for (i = 0; i < MAX_PLAIN_OPTIONS && command->plain[i].key; i++) {
		if (key != command->plain[i].key)
			continue;
		if (command->plain[i].flag)
			*command->plain[i].flag = true;
		else
			*command->plain[i].text = arg;
		return 0;
	}
	switch (key) {
	case ARGP_KEY_INIT:
		for (i = 0; i < MAX_SHARED_OPTIONS && command->shared[i].argp; i++)
			state->child_inputs[i] = command->shared[i].values;
		if (command->reads_tasks)
			state->child_inputs[i++] = &call->choice;
		state->child_inputs[i] = &call->inputs.options;
		return 0;
	case ARGP_KEY_ARGS:
		call->inputs.paths = state->argv + state->next;
		call->inputs.count = state->argc - state->next;
		return 0;
	case ARGP_KEY_NO_ARGS:
		argp_error(state, "name a capture or a trace file, or - for standard input");
		return 0;
	default:
		state->input = &call->inputs;
		return command->argp.parser ? command->argp.parser(key, arg, state) :
					      ARGP_ERR_UNKNOWN;
	}
}

/* Whatever the command, this explains its result. */
static void note_emptiness(const struct runs *runs)
{
	for (size_t i = 0; i < runs->input_count; i++)
		if (runs->inputs[i].size)
			return;
	if (runs->input_count == 1)
		note("%s: is empty", runs->inputs->path);
	else
		note("all inputs are empty");
}

int run_on_inputs(const struct command *command, int argc, char **argv)
{
	struct invocation call = { command, .inputs = { .may_repeat = command->may_repeat } };
	struct argp_child children[MAX_SHARED_OPTIONS + 3] = { 0 };
	struct argp argp = command->argp;
	struct runs runs;
	size_t i;
	int err;

	for (i = 0; i < MAX_SHARED_OPTIONS && command->shared[i].argp; i++)
		children[i].argp = command->shared[i].argp;
	if (command->reads_tasks)
		children[i++].argp = &choice_argp;
	children[i].argp = &trace_options_argp;
	argp.children = children;
	argp.parser = parse_invocation;
	argp.args_doc = argp.args_doc ?: "INPUT...";
	argp_parse(&argp, argc, argv, 0, NULL, &call);
	err = runs_open(&runs, &call.inputs);
	if (!err)
		note_emptiness(&runs);
	if (!err && command->reads_tasks)
		err = runs_choose(&runs, &call.choice);
	err = err ?: command->work(&runs);
	runs_close(&runs);
	return status_of(err);
}
