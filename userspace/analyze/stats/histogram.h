/* SPDX-License-Identifier: GPL-2.0-only */
/* Histograms of a summary's rows. Rows with the same overhead and unit share their bins. */
#ifndef PREEN_ANALYZE_STATS_HISTOGRAM_H
#define PREEN_ANALYZE_STATS_HISTOGRAM_H

#include "analyze/stats/summary.h"

/* Bin i holds the values from edges[i] up to, but not including, edges[i + 1]. */
struct histogram {
	size_t bins; /* 0 without samples */
	bool logarithmic;
	double *edges;
	uint64_t *counts;
	bool owns_edges;
};

/* One for each row, by its id, of about @bins bins at most. NULL, reported, on failure. */
struct histogram *histograms_build(struct summary *summary, unsigned int bins);
void histograms_free(struct histogram *histograms, const struct summary *summary);

/* The next number from @least up that is 1, 2 or 5 times a power of ten. */
double round_width(double least);

struct value_range {
	double min, least_positive, max;
	bool long_tailed; /* on a linear axis, most samples would crowd at one end */
};

/* Of @count rows together; false if they have no samples. */
bool value_range_of(struct value_range *range, struct summary_row *const *rows, size_t count);

#endif
