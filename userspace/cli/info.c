// SPDX-License-Identifier: GPL-2.0-only
#include "capture/loss.h"
#include "cli/command.h"
#include "cli/options/input_args.h"
#include "input/census.h"
#include "render/info.h"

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

static int run(int argc, char **argv)
{
	struct request request = { .args.may_repeat = true };
	struct runs runs;
	int err;

	argp_parse(&argp, argc, argv, 0, NULL, &request);
	err = runs_open(&runs, &request.args) ?:
		      census_take(&runs)      ?:
		      info_print(runs.inputs, runs.input_count, request.format);
	fflush(stdout);
	for (size_t i = 0; i < runs.input_count && !err; i++) {
		struct loss loss = loss_of(&runs.inputs[i].manifest);

		loss_note(&loss, runs.inputs[i].path, " while recording");
	}
	runs_close(&runs);
	return status_of(err);
}

COMMAND(info, .name = "info", .summary = "Say what a capture or a file holds", .run = run);
