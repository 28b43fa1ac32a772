// SPDX-License-Identifier: GPL-2.0-only
#include "base/units.h"
#include "cli/options/classic_args.h"
#include "render/classic/sample_stats.h"

#define DEFAULT_STEP 0.1

enum {
	OPTION_HIST = 0x400,
	OPTION_PERCENT,
	OPTION_PERCENTILES,
};

static struct {
	double cycles_per_us;
	bool wants_histogram, wants_percentiles;
	struct histogram_request histogram;
	double step;
} args = { .step = DEFAULT_STEP };

static const struct argp_option options[] = {
	{ "cycles-per-usec", 'p', "CYCLES", 0, "Give statistics in microseconds; 2600 for 2.6 GHz",
	  0 },
	{ "hist", OPTION_HIST, NULL, 0, "Print a histogram instead, in the files' own unit", 1 },
	{ "bin-size", 'b', "SIZE", 0, "The width of a bin (default 1000)", 1 },
	{ "normalize-counts", 'n', NULL, 0, "Give each bin's share of the samples", 1 },
	{ "percent", OPTION_PERCENT, NULL, 0, "With -n, give that in percent", 1 },
	{ "cumulative", 'c', NULL, 0, "Add to each bin all those before it", 1 },
	{ "percentiles", OPTION_PERCENTILES, NULL, 0,
	  "Print percentiles instead, in the files' own unit", 2 },
	{ "resolution", 'r', "STEP", 0, "From one percentile to the next (default 0.1)", 2 },
	{ 0 },
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct histogram_request *histogram = &args.histogram;

	switch (key) {
	case 'p':
		option_require(state,
			       parse_number(arg, &args.cycles_per_us) || args.cycles_per_us == 0,
			       "-p", "cycles per microsecond, such as 2600", arg);
		return 0;
	case 'b':
		option_require(state,
			       parse_number(arg, &histogram->bin_size) || histogram->bin_size == 0,
			       "-b", "a number above 0", arg);
		return 0;
	case 'r':
		option_require(state,
			       parse_number(arg, &args.step) || args.step < 100.0 / MAX_TABLE_ROWS,
			       "-r", "a step of at least 0.0001", arg);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static int print_table(struct runs *runs)
{
	if (require_files(runs, SAMPLE_FILES))
		return -EINVAL;
	if (args.wants_histogram)
		return print_sample_histograms(runs->inputs, runs->input_count, &args.histogram);
	if (args.wants_percentiles)
		return print_sample_percentiles(runs->inputs, runs->input_count, args.step);
	return print_sample_statistics(runs->inputs, runs->input_count, args.cycles_per_us);
}

COMMAND(compute_stats, .name = "ft-compute-stats", CLASSIC_NAME,
	.argp = { .options = options,
		  .parser = parse_option,
		  .args_doc = "FILE...",
		  .doc = "Print the statistics of each file of float32 samples, as CSV." },
	.may_repeat = true,
	.plain = { { 'n', .flag = &args.histogram.relative },
		   { 'c', .flag = &args.histogram.cumulative },
		   { OPTION_PERCENT, .flag = &args.histogram.in_percent },
		   { OPTION_HIST, .flag = &args.wants_histogram },
		   { OPTION_PERCENTILES, .flag = &args.wants_percentiles } },
	.work = print_table);
