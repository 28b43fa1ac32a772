// SPDX-License-Identifier: GPL-2.0-only
#include "analyze/stats/pooling.h"
#include "cli/command.h"
#include "cli/options/input_args.h"
#include "render/report/report.h"
#include "input/result_file.h"
#include "cli/options/sample_args.h"
#include "render/stats/summary_notes.h"

#define DEFAULT_WORST 3
#define SIGNATURE "<meta name=\"generator\" content=\"preen"

enum {
	OPTION_WORST = 0x400
};

struct report_args {
	struct input_args inputs;
	struct summary_options summary;
	const char *path;
};

static const struct argp_option options[] = {
	{ "output", 'o', "FILE", 0, "Where to write the HTML", 0 },
	{ "worst", OPTION_WORST, "N", 0, "List the N largest samples of each row (default 3)", 0 },
	{ 0 },
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct report_args *args = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &args->summary;
		state->child_inputs[1] = &args->inputs;
		return 0;
	case 'o':
		args->path = arg;
		return 0;
	case OPTION_WORST:
		args->summary.worst = parse_worst(arg, state);
		return 0;
	case ARGP_KEY_END:
		if (!args->path)
			argp_error(state, "say where to write: -o FILE.html");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static int write_report(struct report_args *args, const struct runs *runs)
{
	struct report report = { .runs = runs };
	struct result_file file;
	int err = result_open(&file, args->path, SIGNATURE, runs);

	if (err)
		return err;
	report.out = file.stream;
	group_by_input(&args->summary, runs);
	report.err = summary_build(&report.summary, runs, &args->summary);
	if (!report.err) {
		fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n" SIGNATURE
		      " " PREEN_VERSION "\">\n",
		      report.out);
		report_page(&report);
		explain_summary(&report.summary);
	}
	summary_free(&report.summary);
	return result_close(&file, report.err);
}

static int run_report(int argc, char **argv)
{
	static const struct argp_child children[] = { { .argp = &summary_argp },
						      { .argp = &input_argp },
						      { 0 } };
	static const struct argp argp = {
		.options = options,
		.parser = parse_option,
		.children = children,
		.doc = "Write one HTML file with the setup, how far the data can be trusted, the statistics, plots and the worst samples.\v"
		       "Without --by, the inputs of different runs are set side by side.",
	};
	struct report_args args = { .summary.worst = DEFAULT_WORST };
	struct runs runs;
	int err;

	argp_parse(&argp, argc, argv, 0, NULL, &args);
	err = runs_open(&runs, &args.inputs) ?: write_report(&args, &runs);
	runs_close(&runs);
	return status_of(err);
}

COMMAND(report, .name = "report", .summary = "Write a self-contained HTML report",
	.run = run_report);
