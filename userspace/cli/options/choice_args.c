// SPDX-License-Identifier: GPL-2.0-only
#include "base/units.h"
#include "cli/options/options.h"

enum {
	OPTION_TASK = 0x500,
	OPTION_CPUS,
	OPTION_DEADLINE,
};

#define DEADLINE_OPTION                                                                    \
	{                                                                                  \
		"deadline", OPTION_DEADLINE, "TASK=TIME", 0,                               \
			"Give TASK's jobs this deadline, as in servo=500us; repeatable", 0 \
	}

static void add_tasks(struct argp_state *state, struct task_choice *choice, char *list)
{
	for (char *task; (task = strsep(&list, ","));) {
		if (!*task)
			argp_error(
				state,
				"--task takes names or pids with commas between, such as servo,1234");
		else if (choice->task_count == MAX_NAMED_TASKS)
			argp_error(state, "--task takes at most %d tasks", MAX_NAMED_TASKS);
		else
			choice->tasks[choice->task_count++] = task;
	}
}

/* A name can hold an equals sign, and a time cannot. */
static void add_deadline(struct argp_state *state, struct task_choice *choice, char *text)
{
	char *sign = strrchr(text, '=');
	int64_t ns;

	if (!sign || sign == text || parse_duration(sign + 1, &ns)) {
		option_require(state, -EINVAL, "--deadline",
			       "a task and a time with a unit, such as servo=500us", text);
	} else if (choice->deadline_count == MAX_NAMED_TASKS) {
		argp_error(state, "--deadline can be given %d times at most", MAX_NAMED_TASKS);
	} else {
		*sign = '\0';
		choice->deadlines[choice->deadline_count++] =
			(struct given_deadline){ .task = text, .ns = ns };
	}
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct task_choice *choice = state->input;

	switch (key) {
	case OPTION_TASK:
		add_tasks(state, choice, arg);
		return 0;
	case OPTION_CPUS:
		if (choice->has_cpus)
			argp_error(state, "--cpus takes one list, such as 0,2-3");
		option_require(state, parse_cpu_list(arg, &choice->cpus), "--cpus",
			       "a list of CPUs such as 0,2-3", arg);
		choice->has_cpus = true;
		return 0;
	case OPTION_DEADLINE:
		add_deadline(state, choice, arg);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option choice_options[] = {
	{ "task", OPTION_TASK, "TASK,...", 0, "Only the samples and jobs of these names or pids",
	  0 },
	{ "cpus", OPTION_CPUS, "LIST", 0, "Only the samples and jobs of these CPUs, as in 0,2-3",
	  0 },
	DEADLINE_OPTION,
	{ 0 },
};

static const struct argp_option deadline_options[] = { DEADLINE_OPTION, { 0 } };

const struct argp choice_argp = { .options = choice_options, .parser = parse_option };
const struct argp deadline_argp = { .options = deadline_options, .parser = parse_option };
