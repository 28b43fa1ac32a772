// SPDX-License-Identifier: GPL-2.0-only
/* ft-count-samples, ft-select-samples and ft-shuffle-truncate: as many samples in every file. */
#include <inttypes.h>

#include "base/common.h"
#include "base/units.h"
#include "cli/options/classic_args.h"
#include "render/classic/sample_counts.h"
#include "render/classic/sample_names.h"
#include "render/classic/shuffling.h"

enum {
	OPTION_COUNT = 0x400,
	OPTION_ONLY_MIN,
	OPTION_OUTPUT_DIR,
};

static struct {
	uint64_t cut_off; /* 0 for the smallest file's count */
	bool only_counts, only_min;
	const char *directory;
	const char *counts_path;
} args;

static int count_samples(struct runs *runs)
{
	return require_files(runs, SAMPLE_FILES) ?:
		       print_sample_counts(runs->inputs, runs->input_count);
}

static error_t parse_counts_path(int key, char *arg, struct argp_state *state)
{
	if (key != ARGP_KEY_ARG || args.counts_path)
		return ARGP_ERR_UNKNOWN;
	args.counts_path = arg;
	return 0;
}

static int select_by_counts(struct runs *runs)
{
	return require_files(runs, SAMPLE_FILES) ?:
		       select_samples(args.counts_path, runs->inputs, runs->input_count);
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	if (key != 'c')
		return ARGP_ERR_UNKNOWN;
	/* Scripts cut the number out of counts.csv, blanks and all. */
	option_require(state, parse_count(arg + strspn(arg, " "), INT64_MAX, &args.cut_off), "-c",
		       "a number of samples", arg);
	return 0;
}

static uint64_t fewest_samples(const struct runs *runs)
{
	uint64_t fewest = UINT64_MAX;

	for (size_t i = 0; i < runs->input_count; i++)
		fewest = MIN(fewest, sample_count(&runs->inputs[i]));
	return fewest;
}

static void print_counts(const struct runs *runs, bool only_min)
{
	if (only_min)
		printf("%" PRIu64 "\n", fewest_samples(runs));
	for (size_t i = 0; i < runs->input_count && !only_min; i++)
		printf("[%zu/%zu] %8" PRIu64 " %s\n", i + 1, runs->input_count,
		       sample_count(&runs->inputs[i]), runs->inputs[i].path);
}

static struct name_text own_name(const struct input *input)
{
	return name_without(name_unpacked(basename(input->path)).text, SAMPLES_EXTENSION);
}

static int shuffle_all(const struct runs *runs)
{
	uint64_t wanted = args.cut_off ?: fewest_samples(runs);
	int err =
		args.directory ? names_refuse_clash(runs->inputs, runs->input_count, own_name) : 0;

	if (!err && !args.cut_off)
		printf("Selecting %" PRIu64 " samples from each data file.\n", wanted);
	for (size_t i = 0; i < runs->input_count && !err; i++) {
		if (args.cut_off)
			printf("[%zu/%zu] %s\n", i + 1, runs->input_count,
			       basename(runs->inputs[i].path));
		err = shuffle_and_truncate(&runs->inputs[i], wanted, args.directory);
	}
	return err;
}

static int shuffle(struct runs *runs)
{
	if (require_files(runs, SAMPLE_FILES))
		return -EINVAL;
	if (!args.only_counts)
		return shuffle_all(runs);
	print_counts(runs, args.only_min);
	return 0;
}

static const struct argp_option options[] = {
	{ "cut-off", 'c', "N", 0, "Draw N samples (default: as many as the smallest file has)", 0 },
	{ "output-dir", OPTION_OUTPUT_DIR, "DIR", 0, "Write there, not beside each file", 0 },
	{ "count", OPTION_COUNT, NULL, 0, "Only print how many samples each file has", 0 },
	{ "only-min", OPTION_ONLY_MIN, NULL, 0, "With --count, print only the smallest", 0 },
	{ 0 },
};

COMMAND(count, .name = "ft-count-samples", CLASSIC_NAME,
	.argp = { .args_doc = "FILE...",
		  .doc = "For each overhead, print the fewest samples that any of its files has." },
	.may_repeat = true, .work = count_samples);

COMMAND(select, .name = "ft-select-samples", CLASSIC_NAME,
	.argp = { .parser = parse_counts_path,
		  .args_doc = "COUNTS FILE...",
		  .doc = "Draw samples from each X.float32 into X.sf32: as many as COUNTS, from "
			 "ft-count-samples, gives for its overhead." },
	.may_repeat = true, .work = select_by_counts);

COMMAND(shuffle, .name = "ft-shuffle-truncate", CLASSIC_NAME,
	.argp = { .options = options,
		  .parser = parse_option,
		  .args_doc = "FILE...",
		  .doc = "Draw the same number of samples from each X.float32 into X.sf32." },
	.may_repeat = true,
	.plain = { { OPTION_COUNT, .flag = &args.only_counts },
		   { OPTION_ONLY_MIN, .flag = &args.only_min },
		   { OPTION_OUTPUT_DIR, .text = &args.directory } },
	.work = shuffle);
