// SPDX-License-Identifier: GPL-2.0-only
#include "cli/command.h"
#include "render/report/report.h"
#include "input/result_file.h"

#define DEFAULT_WORST 3

enum {
	OPTION_WORST = 0x400
};

static struct {
	struct summary_options summary;
	const char *path;
} args = { .summary.worst = DEFAULT_WORST };

static const struct argp_option options[] = {
	{ "output", 'o', "FILE", 0, "Where to write the HTML", 0 },
	{ "worst", OPTION_WORST, "N", 0, "List the N largest samples of each row (default 3)", 0 },
	{ 0 },
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	switch (key) {
	case OPTION_WORST:
		args.summary.worst = parse_worst(arg, state);
		return 0;
	case ARGP_KEY_END:
		if (!args.path)
			argp_error(state, "say where to write: -o FILE.html");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static int write_report(struct runs *runs)
{
	struct result_file file;

	group_by_input(&args.summary, runs);
	return result_open(&file, args.path, REPORT_SIGNATURE, runs) ?:
		       result_close(&file, report_write(file.stream, runs, &args.summary));
}

COMMAND(report, .name = "report", .summary = "Write a self-contained HTML report",
	.argp = { .options = options,
		  .parser = parse_option,
		  .doc = "Write one HTML file that says whether the data is whole and which tasks missed deadlines and why, with the statistics, plots, worst samples and setup.\v"
			 "Without --by, the inputs of different runs are set side by side." },
	.reads_tasks = true, .plain = { { 'o', .text = &args.path } },
	.shared = { { &summary_argp, &args.summary } }, .work = write_report);
