/* SPDX-License-Identifier: GPL-2.0-only */
/* Histograms of a summary's rows. Rows with the same overhead and unit share their bins. */
#ifndef PREEN_ANALYZE_STATS_HISTOGRAM_H
#define PREEN_ANALYZE_STATS_HISTOGRAM_H

#include "analyze/stats/summary.h"

/* Gives each row its histogram, of about @bins bins at most. Call it once. Reports its failures. */
int histograms_build(struct summary *summary, unsigned int bins);

/* Returns the next number from @least up that is 1, 2 or 5 times a power of ten. */
double round_width(double least);

struct value_range {
	double min, least_positive, max;
	bool long_tailed; /* on a linear axis, most samples would crowd at one end */
};

/* Finds the range of @count rows together. Returns false if they have no samples. */
bool value_range_of(struct value_range *range, struct summary_row *const *rows, size_t count);

#endif
