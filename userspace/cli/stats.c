// SPDX-License-Identifier: GPL-2.0-only
#include "analyze/schedule/scan.h"
#include "base/message.h"
#include "cli/command.h"
#include "render/stats/summary_table.h"

enum {
	OPTION_HIST = 0x400,
	OPTION_WORST,
	OPTION_STATISTIC
};

#define STATISTIC_NAMES "min, median, mean, p95, p99, p99_9, max or stddev"

/* With these, the table fits a terminal of 100 columns. */
#define TERMINAL_STATISTICS                                                    \
	(1U << STATISTIC_MEDIAN | 1U << STATISTIC_MEAN | 1U << STATISTIC_P99 | \
	 1U << STATISTIC_P99_9 | 1U << STATISTIC_MAX)

static struct {
	struct summary_options summary;
	enum table_format format;
	unsigned int statistics; /* a bit for each */
	bool histograms;
} args;

static const struct argp_option options[] = {
	{ "hist", OPTION_HIST, NULL, 0, "Draw a histogram of each row", 0 },
	{ "worst", OPTION_WORST, "N", 0,
	  "Show the N largest samples of each row, with time, CPU, task and the records around them",
	  0 },
	{ "statistic", OPTION_STATISTIC, "NAME,...", 0,
	  "Give these of " STATISTIC_NAMES
	  "; or all. The aligned table has median, mean, p99, p99_9 and max by default, and other formats all. --format schedcat takes one (default max)",
	  0 },
	{ 0 },
};

static unsigned int parse_statistics(char *list, struct argp_state *state)
{
	const char *names[STATISTICS + 2] = { [STATISTICS] = "all" };
	unsigned int chosen = 0;

	for (int statistic = 0; statistic < STATISTICS; statistic++)
		names[statistic] = statistic_name(statistic);
	while (list) {
		int index;

		list += strspn(list, " ");
		index = option_choose(state, "--statistic", strsep(&list, ","), names);
		chosen |= index == STATISTICS ? ALL_STATISTICS : 1U << index;
	}
	return chosen;
}

static void check_arguments(struct argp_state *state)
{
	struct summary_options *summary = &args.summary;

	if (summary->worst && summary->equalize)
		argp_error(state, "--worst looks at every sample, so it cannot go with --equalize");
	if (summary->worst && args.histograms && args.format != TABLE_ALIGNED)
		argp_error(state, "this format holds one table; choose --hist or --worst");
	if (!args.statistics)
		args.statistics = args.format == TABLE_SCHEDCAT ? 1U << STATISTIC_MAX :
				  args.format == TABLE_ALIGNED	? TERMINAL_STATISTICS :
								  ALL_STATISTICS;
	if (args.format != TABLE_SCHEDCAT)
		return;
	if (__builtin_popcount(args.statistics) > 1 || args.statistics == 1U << STATISTIC_STDDEV)
		argp_error(state, "--format schedcat takes one --statistic, other than stddev");
	if (summary->worst || args.histograms ||
	    summary->key_count > summary_has_key(summary, SCHEDCAT_KEY))
		argp_error(state, "--format schedcat has one row for each n, and nothing else");
	summary->keys[0] = SCHEDCAT_KEY;
	summary->key_count = 1;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	switch (key) {
	case OPTION_WORST:
		args.summary.worst = parse_worst(arg, state);
		return 0;
	case OPTION_STATISTIC:
		args.statistics |= parse_statistics(arg, state);
		return 0;
	case ARGP_KEY_END:
		check_arguments(state);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static void note_pooling(const struct runs *runs)
{
	const struct input *pooled[2];

	if (find_pooled_inputs(&args.summary, runs, pooled))
		note("%s and %s are pooled; %s", pooled[0]->path, pooled[1]->path,
		     args.format == TABLE_SCHEDCAT ?
			     "if they are not repetitions, give one at a time" :
			     "--by keeps them apart, given a key of their names or 'input'");
}

/* Then the notes on the samples tell of the schedule's loss. */
static bool summary_has_jobs(const struct summary *summary)
{
	array_for_each(source, &summary->sources)
		if (source->of_jobs)
			return true;
	return false;
}

static int show_statistics(struct runs *runs)
{
	struct summary summary;
	int err;

	if (args.summary.equalize)
		group_by_input(&args.summary, runs);
	err = summary_build(&summary, runs, &args.summary);
	if (!err) {
		err = print_summary(&summary, args.format, args.statistics, args.histograms);
		fflush(stdout);
		if (args.format != TABLE_ALIGNED &&
		    (args.format == TABLE_SCHEDCAT || args.histograms || args.summary.worst))
			note_larger_left_out(&summary);
		note_pooling(runs);
		explain_summary(&summary);
		if (!summary_has_jobs(&summary))
			array_for_each(run, runs)
				schedule_note_loss(run, false);
		if (!summary.sources.count)
			note_no_samples(&summary.sources, (uint64_t[VERDICTS]){ 0 });
	}
	summary_free(&summary);
	return err;
}

COMMAND(stats, .name = "stats", .summary = "Give exact statistics of each overhead",
	.argp = { .options = options,
		  .parser = parse_option,
		  .doc = "Give exact statistics of each overhead, and say what was left out.\v"
			 "An INPUT is a capture, an overhead file, a .float32 or .sf32 sample file, or an alog log. "
			 "Inputs are pooled unless --by keeps them apart: name them load=idle and load=busy, and give --by load." },
	.reads_tasks = true, .plain = { { OPTION_HIST, .flag = &args.histograms } },
	.shared = { { &summary_argp, &args.summary }, { &table_paper_argp, &args.format } },
	.work = show_statistics);
