// SPDX-License-Identifier: GPL-2.0-only
#include "analyze/schedule/scan.h"
#include "analyze/stats/pooling.h"
#include "base/message.h"
#include "cli/command.h"
#include "cli/options/input_args.h"
#include "cli/options/sample_args.h"
#include "render/stats/summary_notes.h"
#include "render/stats/summary_table.h"

enum {
	OPTION_HIST = 0x400,
	OPTION_WORST,
	OPTION_STATISTIC
};

#define STATISTIC_NAMES "min, median, mean, p95, p99, p99_9, max or stddev"

struct stats_args {
	struct input_args inputs;
	struct summary_options summary;
	enum table_format format;
	unsigned int statistics; /* a bit for each */
	bool histograms;
};

static const struct argp_option options[] = {
	{ "hist", OPTION_HIST, NULL, 0, "Draw a histogram of each row", 0 },
	{ "worst", OPTION_WORST, "N", 0,
	  "Show the N largest samples of each row, with time, CPU, task and the records around them",
	  0 },
	{ "statistic", OPTION_STATISTIC, "NAME,...", 0,
	  "Give only these of " STATISTIC_NAMES ". --format schedcat takes one (default max)", 0 },
	{ 0 },
};

static unsigned int parse_statistics(char *list, struct argp_state *state)
{
	unsigned int chosen = 0;

	while (list) {
		const char *name;
		int statistic = 0;

		list += strspn(list, " ");
		name = strsep(&list, ",");
		while (statistic < STATISTICS && strcasecmp(name, statistic_name(statistic)) != 0)
			statistic++;
		if (statistic == STATISTICS)
			argp_error(state, "--statistic takes " STATISTIC_NAMES ", not '%s'", name);
		chosen |= 1U << statistic;
	}
	return chosen;
}

static void check_arguments(struct stats_args *args, struct argp_state *state)
{
	struct summary_options *summary = &args->summary;

	if (summary->worst && summary->equalize)
		argp_error(state, "--worst looks at every sample, so it cannot go with --equalize");
	if (summary->worst && args->histograms && args->format != TABLE_ALIGNED)
		argp_error(state, "this format holds one table; choose --hist or --worst");
	if (!args->statistics)
		args->statistics =
			args->format == TABLE_SCHEDCAT ? 1U << STATISTIC_MAX : ALL_STATISTICS;
	if (args->format != TABLE_SCHEDCAT)
		return;
	if (__builtin_popcount(args->statistics) > 1 || args->statistics == 1U << STATISTIC_STDDEV)
		argp_error(state, "--format schedcat takes one --statistic, other than stddev");
	if (summary->worst || args->histograms ||
	    summary->key_count > summary_has_key(summary, SCHEDCAT_KEY))
		argp_error(state, "--format schedcat has one row for each n, and nothing else");
	summary->keys[0] = SCHEDCAT_KEY;
	summary->key_count = 1;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct stats_args *args = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &args->summary;
		state->child_inputs[1] = &args->format;
		state->child_inputs[2] = &args->inputs;
		return 0;
	case OPTION_HIST:
		args->histograms = true;
		return 0;
	case OPTION_WORST:
		args->summary.worst = parse_worst(arg, state);
		return 0;
	case OPTION_STATISTIC:
		args->statistics |= parse_statistics(arg, state);
		return 0;
	case ARGP_KEY_END:
		check_arguments(args, state);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static int print_outliers(const struct summary *summary)
{
	int err;

	putchar('\n');
	err = write_outliers(stdout, TABLE_ALIGNED, summary, false);
	for (size_t i = 0; i < summary->row_count; i++) {
		const struct summary_row *row = summary->rows[i];

		for (size_t rank = 0; rank < row->worst.count && !err; rank++) {
			const struct outlier *outlier = &row->worst.outliers[rank];

			if (!outlier->around)
				continue;
			printf("\n%s, rank %zu: %.*f %s\n", row_title(summary, row).text, rank + 1,
			       row->in_cycles ? 0 : TIME_DECIMALS, outlier->value, row_unit(row));
			err = write_surroundings(stdout, TABLE_ALIGNED, outlier);
		}
	}
	return err;
}

static int print_for_people(const struct stats_args *args, struct summary *summary)
{
	int err = write_statistics(stdout, TABLE_ALIGNED, summary, args->statistics);

	if (!err && args->histograms)
		err = write_histograms(stdout, TABLE_ALIGNED, summary);
	if (!err && args->summary.worst)
		err = print_outliers(summary);
	return err;
}

static int print(const struct stats_args *args, struct summary *summary)
{
	if (args->format == TABLE_ALIGNED)
		return print_for_people(args, summary);
	if (args->format == TABLE_SCHEDCAT)
		return write_schedcat(stdout, summary, __builtin_ctz(args->statistics));
	if (args->histograms)
		return write_histograms(stdout, args->format, summary);
	if (args->summary.worst)
		return write_outliers(stdout, args->format, summary, args->format != TABLE_LATEX);
	return write_statistics(stdout, args->format, summary, args->statistics);
}

static void note_pooling(const struct stats_args *args, const struct runs *runs)
{
	const struct input *pooled[2];

	if (find_pooled_inputs(&args->summary, runs, pooled))
		note("%s and %s are pooled; %s", pooled[0]->path, pooled[1]->path,
		     args->format == TABLE_SCHEDCAT ?
			     "if they are not repetitions, give one at a time" :
			     "--by keeps them apart, given a key of their names or 'input'");
}

static int show_statistics(struct stats_args *args, const struct runs *runs)
{
	struct summary summary;
	int err;

	if (args->summary.equalize)
		group_by_input(&args->summary, runs);
	err = summary_build(&summary, runs, &args->summary);
	if (!err) {
		err = print(args, &summary);
		fflush(stdout);
		note_pooling(args, runs);
		explain_summary(&summary);
		array_for_each(run, runs)
			schedule_note_loss(run, false);
		if (!summary.sources.count)
			note("the inputs hold a schedule and no overheads; `preen jobs' reads that");
	}
	summary_free(&summary);
	return err;
}

static int run_stats(int argc, char **argv)
{
	static const struct argp_child children[] = { { .argp = &summary_argp },
						      { .argp = &table_paper_argp },
						      { .argp = &input_argp },
						      { 0 } };
	static const struct argp argp = {
		.options = options,
		.parser = parse_option,
		.children = children,
		.doc = "Give exact statistics of each overhead, and say what was left out.\v"
		       "An INPUT is a capture, an overhead file, a .float32 or .sf32 sample file, or an alog log. "
		       "Inputs are pooled unless --by keeps them apart: name them load=idle and load=busy, and give --by load.",
	};
	struct stats_args args = { 0 };
	struct runs runs;
	int err;

	argp_parse(&argp, argc, argv, 0, NULL, &args);
	err = runs_open(&runs, &args.inputs) ?: show_statistics(&args, &runs);
	runs_close(&runs);
	return status_of(err);
}

COMMAND(stats, .name = "stats", .summary = "Give exact statistics of each overhead",
	.run = run_stats);
