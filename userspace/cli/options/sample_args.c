// SPDX-License-Identifier: GPL-2.0-only
#include "base/units.h"
#include "cli/options/options.h"
#include "render/stats/summary_table.h"

enum {
	OPTION_TASKS = 0x300,
	OPTION_KEEP_INTERRUPTED,
	OPTION_BY,
	OPTION_EQUALIZE,
	OPTION_SEED,
};

static const struct argp_option filter_options[] = {
	{ "tasks", OPTION_TASKS, "rt|all", 0,
	  "Count only samples that involve a real-time task (the default), or all", 0 },
	{ "keep-interrupted", OPTION_KEEP_INTERRUPTED, NULL, 0,
	  "Also count samples during which an interrupt came", 0 },
	{ 0 },
};

static error_t parse_filter_option(int key, char *arg, struct argp_state *state)
{
	struct sample_options *options = state->input;

	switch (key) {
	case OPTION_TASKS:
		options->all_tasks = option_all_tasks(state, arg);
		options->tasks_given = true;
		return 0;
	case OPTION_KEEP_INTERRUPTED:
		options->keep_interrupted = true;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp filter_argp = { .options = filter_options, .parser = parse_filter_option };

static const struct argp_option sample_options[] = {
	{ "events", 'e', "EVENT,...", 0,
	  "Only these overheads, or sets of them; WAKEUP and RESPONSE are those of the jobs", 0 },
	{ 0 },
};

static error_t parse_sample_option(int key, char *arg, struct argp_state *state)
{
	struct sample_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = options;
		return 0;
	case 'e':
		if (options->events || !arg[strspn(arg, ", ")])
			argp_error(state, "--events takes one list, such as SCHED,CXS");
		options->events = arg;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp sample_argp = {
	.options = sample_options,
	.parser = parse_sample_option,
	.children = (const struct argp_child[]){ { .argp = &filter_argp }, { 0 } },
};

static const struct argp_option summary_options[] = {
	{ "by", OPTION_BY, "KEY,...", 0,
	  "Group by cpu, task or input, or by a key=value in file and directory names", 0 },
	{ "equalize", OPTION_EQUALIZE, NULL, 0,
	  "Draw the same number of samples from every group, so that maxima compare fairly", 0 },
	{ "seed", OPTION_SEED, "N", 0, "The seed of that draw (default 0)", 0 },
	{ 0 },
};

static void add_key(struct summary_options *options, const char *key, struct argp_state *state)
{
	if (!strcasecmp(key, CPU_KEY))
		key = CPU_KEY;
	if (!strcasecmp(key, TASK_KEY))
		key = TASK_KEY;
	if (summary_has_key(options, key) || !strcmp(key, "overhead"))
		return;
	if (!*key || strpbrk(key, "=/"))
		argp_error(state, "--by takes the names of keys, such as scheduler,n");
	else if (is_summary_column(key))
		argp_error(state, "--by %s would give two columns of that name", key);
	else if (options->key_count == MAX_KEYS)
		argp_error(state, "--by takes at most %d keys", MAX_KEYS);
	else
		options->keys[options->key_count++] = key;
}

static error_t parse_summary_option(int key, char *arg, struct argp_state *state)
{
	struct summary_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->samples;
		return 0;
	case OPTION_BY:
		while (arg) {
			arg += strspn(arg, " ");
			add_key(options, strsep(&arg, ","), state);
		}
		return 0;
	case OPTION_EQUALIZE:
		options->equalize = true;
		return 0;
	case OPTION_SEED:
		option_require(state, parse_count(arg, UINT64_MAX, &options->seed), "--seed",
			       "a whole number", arg);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp summary_argp = {
	.options = summary_options,
	.parser = parse_summary_option,
	.children = (const struct argp_child[]){ { .argp = &sample_argp }, { 0 } },
};

size_t parse_worst(const char *arg, struct argp_state *state)
{
	uint64_t count;

	if (parse_count(arg, MAX_OUTLIERS, &count) || !count)
		argp_error(state, "--worst takes a number from 1 to %d, not '%s'", MAX_OUTLIERS,
			   arg);
	return count;
}

uint32_t parse_job(const char *arg, struct argp_state *state)
{
	uint64_t number = 0;

	option_require(state, parse_count(arg, UINT32_MAX, &number), "--job", "a job's number",
		       arg);
	return number;
}
