// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "analyze/stats/summary.h"
#include "base/common.h"
#include "base/message.h"
#include "render/classic/grid.h"
#include "render/classic/sample_names.h"
#include "render/classic/sample_stats.h"
#include "render/classic/shuffling.h"

#define DEFAULT_BIN_SIZE 1000
#define REAL "%.5f"

/* One file's samples. */
struct samples {
	struct summary summary;
	struct summary_row *row; /* NULL if there are none */
	double per_unit; /* how many of the file's units make one of the row's */
};

struct binning {
	const struct samples *samples;
	double size;
	uint64_t *counts;
	size_t bins, bin;
};

/* A rank that a percentile needs, and the value there. */
struct ranked {
	uint64_t rank;
	double value;
};

struct ranking {
	const struct samples *samples;
	ARRAY_OF(struct ranked) below, above; /* one of each for every percentile */
	size_t next_below, next_above;
	uint64_t seen;
};

/* Free the summary whatever this returns. */
static int read_samples(struct samples *samples, struct input *input)
{
	struct run run = { .inputs = { &input, 1, 1 } };
	const struct runs one = { &run, 1, input, 1 };
	double hz = input->format->kind(input, 0).hz;
	int err = summary_build(&samples->summary, &one, &(struct summary_options){ 0 });

	samples->row = !err && samples->summary.row_count ? samples->summary.rows[0] : NULL;
	samples->per_unit = hz > 0 ? hz / 1e6 : 1;
	return err;
}

/* As the file has it. Rounding to a float undoes the error of dividing and multiplying. */
static double file_value(const struct samples *samples, double value)
{
	return (float)(value * samples->per_unit);
}

static size_t add_setting(struct grid *grid, const struct input *input, double per_us)
{
	struct name_text locks = file_key(input, "locks", "");
	size_t column = 0;

	grid_add(grid, column++, "%s%s%s", file_key(input, "scheduler", "UNKNOWN").text,
		 *locks.text ? "_locks=" : "", locks.text);
	grid_add(grid, column++, "%s", file_key(input, "m", "*").text);
	grid_add(grid, column++, "%s", file_key(input, "overhead", "UNKNOWN").text);
	grid_add(grid, column++, "%s", per_us > 0 ? "microseconds" : "cycles");
	grid_add(grid, column++, per_us > 0 ? "1/%.2f" : "1", per_us);
	grid_add(grid, column++, "%s", file_key(input, "n", "*").text);
	grid_add(grid, column++, "%" PRIu64, sample_count(input));
	return column;
}

static void add_statistics(struct grid *grid, const struct input *input,
			   const struct samples *samples, double cycles_per_us)
{
	static const enum statistic order[] = { STATISTIC_MAX, STATISTIC_P99_9, STATISTIC_P99,
						STATISTIC_P95, STATISTIC_MEAN,	STATISTIC_MEDIAN,
						STATISTIC_MIN, STATISTIC_STDDEV };
	const struct summary_row *row = samples->row;
	bool in_cycles = samples->per_unit == 1;
	size_t column = add_setting(grid, input, in_cycles ? cycles_per_us : samples->per_unit);
	double divisor = in_cycles && cycles_per_us > 0 ? cycles_per_us : 1;
	double count = (double)sample_count(input), deviation;

	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		grid_add(grid, column++, row ? REAL : "0",
			 row ? row->statistics[order[i]] / divisor : 0);
	deviation = row && count > 1 ? row->statistics[STATISTIC_STDDEV] / divisor : 0;
	grid_add(grid, column++, row ? REAL : "0",
		 deviation * deviation * (count - 1) / MAX(count, 1));
	grid_add(grid, column, "%s", input->path);
}

int print_sample_statistics(struct input *inputs, size_t count, double cycles_per_us)
{
	static const char *const headers[] = {
		"Plugin",   "#cores", "Overhead",     "Unit",	    "Scale",	  "#tasks",
		"#samples", "max",    "99.9th perc.", "99th perc.", "95th perc.", "avg",
		"med",	    "min",    "std",	      "var",	    "file",
	};
	struct grid grid;
	int err = grid_begin(&grid, ARRAY_SIZE(headers));

	if (err)
		return err;
	for (size_t i = 0; i < ARRAY_SIZE(headers); i++)
		grid_add(&grid, i, "%s", headers[i]);
	for (size_t i = 0; i < count && !err; i++) {
		struct samples samples;

		err = read_samples(&samples, &inputs[i]);
		if (!err)
			add_statistics(&grid, &inputs[i], &samples, cycles_per_us);
		summary_free(&samples.summary);
	}
	return grid_finish(&grid, err);
}

/* Has @fill add each file's column below its number, and names the files below the table. */
static int print_columns(struct grid *grid, struct input *inputs, size_t count,
			 int (*fill)(struct grid *grid, size_t column, struct samples *samples,
				     const void *request),
			 const void *request)
{
	int err = 0;

	for (size_t i = 0; i < count && !err; i++) {
		struct samples samples;

		grid_add(grid, i + 1, "%zu", i + 1);
		err = read_samples(&samples, &inputs[i]);
		if (samples.row)
			err = fill(grid, i + 1, &samples, request);
		summary_free(&samples.summary);
	}
	err = grid_finish(grid, err);
	if (!err)
		puts("# Columns:");
	for (size_t i = 0; i < count && !err; i++)
		printf("# (%zu) %s\n", i + 1, inputs[i].path);
	return err;
}

/* The last bin includes its upper edge. */
static void bin_value(void *context, struct summary_row *row, double value, uint64_t count)
{
	struct binning *binning = context;

	while (binning->bin + 1 < binning->bins &&
	       file_value(binning->samples, value) >= (double)(binning->bin + 1) * binning->size)
		binning->bin++;
	binning->counts[binning->bin] += count;
}

static void label_edges(struct grid *grid, size_t bins, const struct histogram_request *request)
{
	for (size_t edge = grid->columns->cells.count - 1; edge <= bins; edge++) {
		char text[32];

		if (request->bin_size == 0) {
			grid_add(grid, 0, "%zu", edge * DEFAULT_BIN_SIZE);
			continue;
		}
		snprintf(text, sizeof(text), "%.12g", (double)edge * request->bin_size);
		grid_add(grid, 0, "%s%s", text, strpbrk(text, ".e") ? "" : ".0");
	}
}

static int add_histogram(struct grid *grid, size_t column, struct samples *samples,
			 const void *context)
{
	const struct histogram_request *request = context;
	double size = request->bin_size > 0 ? request->bin_size : DEFAULT_BIN_SIZE;
	double max = file_value(samples, samples->row->statistics[STATISTIC_MAX]);
	double bins = fmax(ceil((max + size) / size) - 1, 1);
	double total = request->relative ? (double)samples->row->samples : 1;
	double scale = request->relative && request->in_percent ? 100 : 1;
	struct binning binning = { .samples = samples, .size = size };
	uint64_t sum = 0;
	int err;

	if (bins > MAX_TABLE_ROWS)
		return fail(E2BIG, "%s: its maximum, %g, needs more than %d bins; give a larger -b",
			    samples->summary.sources.items->input->path, max, MAX_TABLE_ROWS);
	binning.bins = (size_t)bins;
	binning.counts = calloc(binning.bins, sizeof(*binning.counts));
	if (!binning.counts)
		return fail(ENOMEM, "out of memory");
	err = summary_walk(&samples->summary, bin_value, &binning);
	for (size_t bin = 0; bin < binning.bins; bin++) {
		sum = binning.counts[bin] + (request->cumulative ? sum : 0);
		grid_add(grid, column, REAL, (double)sum / total * scale);
	}
	label_edges(grid, binning.bins, request);
	free(binning.counts);
	return err;
}

int print_sample_histograms(struct input *inputs, size_t count,
			    const struct histogram_request *request)
{
	struct grid grid;
	int err = grid_begin(&grid, count + 1);

	if (err)
		return err;
	grid_add(&grid, 0, "Bin");
	return print_columns(&grid, inputs, count, add_histogram, request);
}

/* Steps add up, rounding errors and all, until they reach 100. After that it returns false. */
static bool next_percent(double *percent, double step)
{
	if (*percent == 100)
		return false;
	*percent = *percent < 0 ? 0 : fmin(*percent + step, 100);
	return true;
}

static size_t take_ranks(struct ranked *ranks, size_t next, size_t count, uint64_t end,
			 double value)
{
	for (; next < count && ranks[next].rank < end; next++)
		ranks[next].value = value;
	return next;
}

static void rank_value(void *context, struct summary_row *row, double value, uint64_t count)
{
	struct ranking *ranking = context;

	value = file_value(ranking->samples, value);
	ranking->seen += count;
	ranking->next_below = take_ranks(ranking->below.items, ranking->next_below,
					 ranking->below.count, ranking->seen, value);
	ranking->next_above = take_ranks(ranking->above.items, ranking->next_above,
					 ranking->above.count, ranking->seen, value);
}

static int add_percentiles(struct grid *grid, size_t column, struct samples *samples,
			   const void *context)
{
	struct ranking ranking = { .samples = samples };
	double step = *(const double *)context, percent = -1;
	uint64_t total = samples->row->samples;
	int err = 0;

	while (!err && next_percent(&percent, step)) {
		uint64_t rank = percentile_place(total, percent).rank;

		err = array_add(&ranking.below, (struct ranked){ .rank = rank }) ?:
			      array_add(&ranking.above, (struct ranked){ .rank = rank + 1 });
	}
	err = err ?: summary_walk(&samples->summary, rank_value, &ranking);
	percent = -1;
	for (size_t i = 0; !err && i < ranking.above.count && next_percent(&percent, step); i++)
		grid_add(grid, column, REAL,
			 interpolate(ranking.below.items[i].value, ranking.above.items[i].value,
				     percentile_place(total, percent).fraction));
	free(ranking.below.items);
	free(ranking.above.items);
	return err;
}

int print_sample_percentiles(struct input *inputs, size_t count, double step)
{
	double percent = -1;
	struct grid grid;
	int err = grid_begin(&grid, count + 1);

	if (err)
		return err;
	grid_add(&grid, 0, "Percentile");
	while (next_percent(&percent, step))
		grid_add(&grid, 0, REAL, percent);
	return print_columns(&grid, inputs, count, add_percentiles, &step);
}
