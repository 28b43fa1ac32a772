// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "base/message.h"
#include "base/text.h"
#include "cli/command.h"
#include "render/check_table.h"

enum {
	OPTION_REQUIRE = 0x400,
	OPTION_BASELINE,
};

static struct {
	ARRAY_OF(struct requirement) requirements;
	ARRAY_OF(char *) baseline_paths;
	struct input_args baseline;
	struct task_choice choice;
	struct sample_options samples;
	enum table_format format;
} args;

static bool all_hold;

static const struct argp_option options[] = {
	{ "require", OPTION_REQUIRE, "BOUND", 0,
	  "What must hold, as in 'CXS.p99<20us', 'servo:WAKEUP.max<=100us', 'missed<=0' or 'SCHED.median<1.1x'; repeatable",
	  0 },
	{ "baseline", OPTION_BASELINE, "INPUT", 0,
	  "What a limit such as 1.1x is a multiple of; repeatable", 0 },
	{ 0 },
};

static error_t add_requirement(struct argp_state *state, const char *text)
{
	struct requirement requirement;
	const char *problem = requirement_parse(&requirement, text);

	if (problem)
		argp_error(state, "--require '%s': %s", text_excerpt(text).text, problem);
	return -array_add(&args.requirements, requirement);
}

static void check_arguments(struct argp_state *state)
{
	const struct input_args *inputs = state->input;

	if (!args.requirements.count)
		argp_error(state, "say what must hold, as in --require 'missed<=0'");
	array_for_each(requirement, &args.requirements)
		if (requirement->is_relative && !args.baseline_paths.count)
			argp_error(state, "--require '%s' needs --baseline",
				   text_excerpt(requirement->text).text);
	args.baseline = (struct input_args){ inputs->options, args.baseline_paths.items,
					     .count = args.baseline_paths.count };
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	switch (key) {
	case OPTION_REQUIRE:
		return add_requirement(state, arg);
	case OPTION_BASELINE:
		return -array_add(&args.baseline_paths, arg);
	case ARGP_KEY_END:
		check_arguments(state);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static int check_against(const struct runs *runs, const struct runs *baseline_runs)
{
	struct evidence evidence = { runs, &args.choice, .options = args.samples };
	struct evidence baseline = { baseline_runs, &args.choice, .options = args.samples };
	size_t count = args.requirements.count, held = 0;
	struct finding *findings = calloc(count, sizeof(*findings));
	int err = 0;

	if (!findings)
		return fail(ENOMEM, "out of memory");
	for (size_t i = 0; i < count && !err; i++) {
		err = check_requirement(&args.requirements.items[i], &evidence, &baseline,
					&findings[i]);
		held += findings[i].outcome == OUTCOME_HOLDS;
	}
	all_hold = held == count;
	err = err ?: write_findings(stdout, args.format, args.requirements.items, findings, count);
	evidence_free(&evidence);
	evidence_free(&baseline);
	free(findings);
	return err;
}

static int check(struct runs *runs)
{
	struct runs baseline = { 0 };
	int err = args.baseline.count ? runs_open(&baseline, &args.baseline) : 0;

	err = err ?: check_against(runs, &baseline);
	runs_close(&baseline);
	return err;
}

static int run_check(int argc, char **argv)
{
	/* The choice is made bound by bound, since a task that is not there is a verdict here. */
	static const struct command command = {
		.argp = { .options = options,
			  .parser = parse_option,
			  .doc = "Check bounds on overheads and deadline misses, as a gate for CI.\v"
				 "Exits 0 only if every bound is shown to hold, and 3 if one is broken or cannot be shown." },
		.shared = { { &filter_argp, &args.samples },
			    { &choice_argp, &args.choice },
			    { &table_argp, &args.format } },
		.work = check,
	};
	int status = run_on_inputs(&command, argc, argv);

	array_for_each(requirement, &args.requirements)
		free(requirement->parts);
	free(args.requirements.items);
	free(args.baseline_paths.items);
	return status == STATUS_OK && !all_hold ? STATUS_ALARM : status;
}

COMMAND(check, .name = "check", .summary = "Check bounds on overheads and misses, as a gate for CI",
	.run = run_check);
