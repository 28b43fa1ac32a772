// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/options/options.h"
#include "cli/options/record_options.h"

#define FRACTION_VARIABLE "PREEN_FRACTION"
#define LARGEST_BUFFER (1024 * MIB)

enum {
	OPTION_SOURCE = 0x200,
	OPTION_REPLAY,
	OPTION_CPUS,
	OPTION_SCHED,
	OPTION_CALIBRATE,
	OPTION_MAX_SIZE,
	OPTION_STOP_ON,
	OPTION_TASKS,
	OPTION_FAIL_ON_LOSS,
	OPTION_KEEP_LAST,
	OPTION_FRACTION,
	OPTION_IO,
	OPTION_HOUSEKEEPING,
	OPTION_PRIORITY,
	OPTION_BUFFER_SIZE,
};

static const struct argp_option option_list[] = {
	{ .doc = "What to record:" },
	{ "source", OPTION_SOURCE, "auto|device|bpf", 0,
	  "By default Feather-Trace devices if there are any, else eBPF", 0 },
	{ "replay", OPTION_REPLAY, "FILE", 0, "Read this file or FIFO instead; repeatable", 0 },
	{ "events", 'e', "EVENT,...", 0,
	  "Events or sets from `preen list' (default: all but syscalls)", 0 },
	{ "cpus", OPTION_CPUS, "LIST", 0, "Only these CPUs, as in 0,2-3", 0 },
	{ "sched", OPTION_SCHED, NULL, 0, "The schedule as well", 0 },
	{ "calibrate", OPTION_CALIBRATE, NULL, 0,
	  "First have LITMUS^RT measure the offsets between the CPUs' counters", 0 },
	{ .doc = "When to stop, besides on a signal or when COMMAND ends:" },
	{ "duration", 'd', "TIME", 0, "After this long, as in 30s, 5m or 8h", 0 },
	{ "max-size", OPTION_MAX_SIZE, "SIZE", 0,
	  "After this much raw data, as in 2G; with --keep-last, the most to hold in memory", 0 },
	{ "stop-on", OPTION_STOP_ON, "BOUND", 0,
	  "At the first missed deadline or sample above a bound, and exit 3: missed, 'CXS>50us', 'servo:WAKEUP>1ms'; repeatable",
	  0 },
	{ "tasks", OPTION_TASKS, "rt|all", 0,
	  "Whose samples --stop-on and the live view count (default: rt)", 0 },
	{ .doc = "What to keep:" },
	{ "output", 'o', "DIR", 0, "The capture's directory (default: a new one)", 0 },
	{ "keep-last", OPTION_KEEP_LAST, "TIME", 0,
	  "Only this much from before the stop; nothing is written until then", 0 },
	{ "fraction", OPTION_FRACTION, "SHARE", 0,
	  "Keep the files with this probability, as in 1/10 or 0.1 (default: $" FRACTION_VARIABLE
	  ")",
	  0 },
	{ "fail-on-loss", OPTION_FAIL_ON_LOSS, NULL, 0,
	  "Exit 3 if any record was lost, or may have been", 0 },
	{ .doc = "The recorder itself:" },
	{ "io", OPTION_IO, "auto|uring|read", 0, "By default io_uring where it is usable", 0 },
	{ "housekeeping", OPTION_HOUSEKEEPING, "LIST", 0,
	  "Run on these CPUs (default: LITMUS^RT's release master, else those neither isolated nor traced)",
	  0 },
	{ "priority", OPTION_PRIORITY, "1-99", 0,
	  "Run under SCHED_FIFO at this priority; LITMUS^RT's tasks still outrank it", 0 },
	{ "buffer-size", OPTION_BUFFER_SIZE, "SIZE", 0,
	  "The size of each buffer of each stream, to ride out a stalling disk", 0 },
	{ 0 },
};

static int parse_fraction(const char *text, double *fraction)
{
	const char *slash = strchr(text, '/');
	double divisor = 1;
	char first[64];

	if (snprintf(first, sizeof(first), "%.*s", (int)strcspn(text, "/"), text) >=
		    (int)sizeof(first) ||
	    parse_number(first, fraction) || (slash && parse_number(slash + 1, &divisor)))
		return -EINVAL;
	*fraction /= divisor;
	return *fraction > 0 && *fraction <= 1 ? 0 : -EINVAL;
}

static void set_fraction(struct argp_state *state, const char *origin, const char *text)
{
	struct record_options *options = state->input;

	option_require(state, parse_fraction(text, &options->fraction), origin,
		       "a share above 0 and at most 1, such as 1/10 or 0.1", text);
}

/* The manifest does not record preen's own arguments, so they can be cut up in place. */
static void add_events(struct argp_state *state, char *list)
{
	struct record_options *options = state->input;
	size_t before = options->event_word_count;

	for (char *word; (word = strsep(&list, ", "));) {
		if (options->event_word_count == MAX_EVENT_WORDS)
			argp_error(state, "more than %d events are named", MAX_EVENT_WORDS);
		if (*word)
			options->event_words[options->event_word_count++] = word;
	}
	if (options->event_word_count == before)
		argp_error(state, "-e names no event");
}

static void add_bound(struct argp_state *state, char *text)
{
	struct record_options *options = state->input;
	struct stop_rule *rule = &options->stop_rules[options->stop_rule_count];
	const struct excerpt whole = text_excerpt(text);
	char *sign = strrchr(text, '>');

	if (options->stop_rule_count++ == MAX_BOUNDS)
		argp_error(state, "--stop-on can be given %d times at most", MAX_BOUNDS);
	if (sign && !parse_duration(sign + 1, &rule->ns))
		*sign = '\0';
	rule->name = task_split(text, &rule->task);
	option_require(
		state,
		!rule->ns != !strcasecmp(rule->name, "missed") || (rule->task && !*rule->task),
		"--stop-on",
		"missed, or an event and a time with a unit, in quotes, such as 'CXS>50us' or 'servo:WAKEUP>1ms'",
		whole.text);
}

static void add_replay(struct argp_state *state, char *path)
{
	struct record_options *options = state->input;

	if (options->request.path_count == MAX_STREAMS)
		argp_error(state, "a capture holds at most %zu streams", MAX_STREAMS);
	options->replays[options->request.path_count++] = path;
}

static void check_together(struct argp_state *state, struct record_options *options)
{
	const char *fraction = getenv(FRACTION_VARIABLE);

	if (!options->fraction && fraction && *fraction)
		set_fraction(state, FRACTION_VARIABLE, fraction);
	if (options->request.path_count &&
	    (strcmp(options->source, "auto") != 0 || options->event_word_count ||
	     options->has_cpus || options->calibrate))
		argp_error(
			state,
			"a replay takes its files whole: leave out --source, -e, --cpus and --calibrate");
}

static error_t parse_quantity_option(int key, char *arg, struct argp_state *state)
{
	static const char time_form[] = "a time with a unit, such as 30s or 5m";
	static const char list_form[] = "a list of CPUs such as 0,2-3";
	struct record_options *options = state->input;
	struct recorder_settings *settings = &options->settings;
	uint64_t number = 0;

	switch (key) {
	case 'd':
		option_require(state, parse_duration(arg, &settings->duration_ns), "-d", time_form,
			       arg);
		break;
	case OPTION_KEEP_LAST:
		option_require(state, parse_duration(arg, &settings->keep_last_ns), "--keep-last",
			       time_form, arg);
		break;
	case OPTION_MAX_SIZE:
		option_require(state, parse_size(arg, &settings->max_size), "--max-size",
			       "a size such as 500M or 2G", arg);
		break;
	case OPTION_BUFFER_SIZE:
		option_require(state, parse_size(arg, &number) || number > LARGEST_BUFFER,
			       "--buffer-size", "a size of at most 1G, such as 64M", arg);
		options->request.buffer_size = number;
		break;
	case OPTION_PRIORITY:
		option_require(state, parse_count(arg, 99, &number) || !number, "--priority",
			       "a number from 1 to 99", arg);
		settings->priority = (int)number;
		break;
	case OPTION_CPUS:
		option_require(state, parse_cpu_list(arg, &options->request.cpus), "--cpus",
			       list_form, arg);
		options->has_cpus = true;
		break;
	case OPTION_HOUSEKEEPING:
		option_require(state, parse_cpu_list(arg, &settings->housekeeping),
			       "--housekeeping", list_form, arg);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	static const char *const engines[] = { "auto", "uring", "read", NULL };
	struct record_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->request.input;
		state->child_inputs[1] = &options->settings.jobs.choice;
		break;
	case 'o':
		options->output = arg;
		break;
	case 'e':
		add_events(state, arg);
		break;
	case OPTION_SOURCE:
		options->source = source_names[option_choose(state, "--source", arg, source_names)];
		break;
	case OPTION_IO:
		options->settings.io = engines[option_choose(state, "--io", arg, engines)];
		options->request.only_uring = !strcmp(options->settings.io, "uring");
		break;
	case OPTION_TASKS:
		options->settings.watch.all_tasks = option_all_tasks(state, arg);
		break;
	case OPTION_REPLAY:
		add_replay(state, arg);
		break;
	case OPTION_STOP_ON:
		add_bound(state, arg);
		break;
	case OPTION_FRACTION:
		set_fraction(state, "--fraction", arg);
		break;
	case OPTION_SCHED:
		options->request.kinds[STREAM_SCHED] = true;
		break;
	case OPTION_CALIBRATE:
		options->calibrate = true;
		break;
	case OPTION_FAIL_ON_LOSS:
		options->fail_on_loss = true;
		break;
	case ARGP_KEY_ARGS:
		if (state->quoted != state->next)
			argp_error(
				state,
				"unexpected '%s': a command goes after --, and a directory after -o",
				state->argv[state->next]);
		options->settings.command = state->argv + state->next;
		break;
	case ARGP_KEY_SUCCESS:
		check_together(state, options);
		break;
	default:
		return parse_quantity_option(key, arg, state);
	}
	return 0;
}

void record_options_parse(struct record_options *options, int argc, char **argv)
{
	const struct argp argp = {
		.options = option_list,
		.parser = parse_option,
		.args_doc = "[-- COMMAND...]",
		.doc = "Record a kernel's overheads into a capture directory, raw and cleaned.\v"
		       "COMMAND starts once recording has, and its exit status becomes preen's.",
		.children =
			(const struct argp_child[]){ { &trace_options_argp, 0, "The trace:", -2 },
						     { &deadline_argp, 0, "With --sched:", -3 },
						     { 0 } },
	};

	*options = (struct record_options){
		.source = "auto",
		.request = { .kinds = { [STREAM_CPU] = true, [STREAM_MSG] = true },
			     .paths = options->replays },
		.settings = { .io = "auto",
			      .second_interrupt_kills = true,
			      .jobs.is_wanted = true },
	};
	memset(&options->request.cpus, 0xff, sizeof(options->request.cpus));
	argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, options);
}

/* Without the markers, the time that a task waits for a lock would pass for overhead. */
static void add_lock_markers(struct event_set *set, const struct event_table *events)
{
	for (int id = 0; id < FT_EVENT_IDS; id++)
		if (set->has[id] && events->events[id].kind == EVENT_LOCK_PAIR)
			set->has[FT_LOCK_SUSPEND] = set->has[FT_LOCK_RESUME] = true;
}

int record_options_resolve(struct record_options *options, const struct event_table *events)
{
	struct event_set *set = &options->request.events;

	if (!options->event_word_count) {
		event_set_add(set, events, "all");
		/* Only a program that stamps its own system calls completes these pairs. */
		set->has[FT_SYSCALL_IN] = set->has[FT_SYSCALL_OUT] = false;
	}
	for (size_t i = 0; i < options->event_word_count; i++)
		if (event_set_add(set, events, options->event_words[i]))
			return fail(EINVAL, "-e: no event or set is called '%s'; see `preen list`",
				    options->event_words[i]);
	add_lock_markers(set, events);
	return 0;
}
