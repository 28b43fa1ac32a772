// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "analyze/stats/summary.h"
#include "base/common.h"
#include "base/message.h"

/* The maximum, in medians, from which the bins are logarithmic. */
#define LONG_TAIL 8

/* The edges of bins are round numbers. Step 0 is at 1 on a logarithmic scale, and else at 0. */
struct scale {
	bool logarithmic;
	double per_decade;
	int width, exponent; /* a linear bin is width * 10^exponent wide */
};

bool value_range_of(struct value_range *range, struct summary_row *const *rows, size_t count)
{
	double median = INFINITY;

	*range = (struct value_range){ .min = INFINITY, .least_positive = INFINITY };
	for (size_t i = 0; i < count; i++) {
		if (!rows[i]->samples)
			continue;
		range->min = fmin(range->min, rows[i]->statistics[STATISTIC_MIN]);
		range->max = fmax(range->max, rows[i]->statistics[STATISTIC_MAX]);
		if (rows[i]->least_positive > 0)
			range->least_positive =
				fmin(range->least_positive, rows[i]->least_positive);
		median = fmin(median, rows[i]->statistics[STATISTIC_MEDIAN]);
	}
	range->long_tailed = range->max > LONG_TAIL * fmax(median, range->least_positive);
	return isfinite(range->min);
}

/* Dividing gives the double nearest to a decimal fraction; multiplying by 0.1 does not. */
static double decimal(double digits, double exponent)
{
	return exponent < 0 ? digits / pow(10, -exponent) : digits * pow(10, exponent);
}

static double edge_at(const struct scale *scale, double step)
{
	double places, decade;

	if (!scale->logarithmic)
		return decimal(step * scale->width, scale->exponent);
	places = scale->per_decade > 10 ? 2 : 1;
	decade = floor(step / scale->per_decade);
	return decimal(round(pow(10, step / scale->per_decade - decade + places)), decade - places);
}

static double step_below(const struct scale *scale, double value)
{
	double step = floor(scale->logarithmic ? log10(value) * scale->per_decade :
						 value / edge_at(scale, 1));

	while (edge_at(scale, step) > value)
		step--;
	while (edge_at(scale, step + 1) <= value)
		step++;
	return step;
}

static struct scale linear_scale(double least_width)
{
	static const int widths[] = { 1, 2, 5, 10 };
	struct scale scale = { .exponent = least_width > 0 ? (int)floor(log10(least_width)) : 0 };

	for (size_t i = ARRAY_SIZE(widths); i--;)
		if (!scale.width || decimal(widths[i], scale.exponent) >= least_width)
			scale.width = widths[i];
	return scale;
}

double round_width(double least)
{
	struct scale scale = linear_scale(least);

	return edge_at(&scale, 1);
}

static struct scale scale_for(const struct value_range *range, unsigned int bins)
{
	static const double divisions[] = { 40, 20, 10, 5, 2, 1, 0.25, 0.0625 };
	struct scale scale = { .logarithmic = range->long_tailed };
	double width = fmax((range->max - range->min) / bins, range->max / 1e4);

	if (scale.logarithmic) {
		double decades = log10(range->max) - log10(range->least_positive);

		for (size_t i = ARRAY_SIZE(divisions); i--;)
			if (!scale.per_decade || divisions[i] * decades <= bins)
				scale.per_decade = divisions[i];
		return scale;
	}
	return linear_scale(width);
}

/* Gives @count peers the same bins, so that their histograms can be compared. */
static int make_bins(struct summary_row *const *rows, size_t count, unsigned int most_bins)
{
	struct value_range range;
	struct scale scale;
	bool bin_for_zero;
	double first;
	size_t bins;

	if (!value_range_of(&range, rows, count))
		return 0;
	scale = scale_for(&range, most_bins);
	/* No logarithmic step reaches down to 0, so an extra first bin does. */
	bin_for_zero = scale.logarithmic && range.min == 0;
	first = step_below(&scale, bin_for_zero ? range.least_positive : range.min) - bin_for_zero;
	bins = (size_t)(step_below(&scale, range.max) + 1 - first);

	for (size_t i = 0; i < count; i++) {
		struct histogram *histogram = &rows[i]->histogram;

		*histogram = (struct histogram){ .bins = bins,
						 .logarithmic = scale.logarithmic,
						 .edges = calloc(bins + 1, sizeof(double)),
						 .counts = calloc(bins, sizeof(uint64_t)) };
		if (!histogram->edges || !histogram->counts)
			return fail_errno(ENOMEM, "histograms");
		for (size_t edge = bin_for_zero; edge <= bins; edge++)
			histogram->edges[edge] = i ? rows[0]->histogram.edges[edge] :
						     edge_at(&scale, first + (double)edge);
	}
	return 0;
}

/* A row's values come in ascending order, so each belongs in the top bin or above it. */
static void fill(void *context, struct summary_row *row, double value, uint64_t count)
{
	struct histogram *histogram = &row->histogram;

	while (value >= histogram->edges[histogram->top + 1])
		histogram->top++;
	histogram->counts[histogram->top] += count;
	histogram->most = MAX(histogram->most, histogram->counts[histogram->top]);
}

int histograms_build(struct summary *summary, unsigned int bins)
{
	for (size_t i = 0, peers; i < summary->row_count; i += peers) {
		peers = summary_peers(summary, i);
		if (make_bins(summary->rows + i, peers, bins))
			return -ENOMEM;
	}
	return summary_walk(summary, fill, NULL);
}
