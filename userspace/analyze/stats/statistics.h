/* SPDX-License-Identifier: GPL-2.0-only */
/* Exact statistics of values that come in ascending order, and whose number is known. */
#pragma once

#include <stdint.h>

enum statistic {
	STATISTIC_MIN,
	STATISTIC_MEDIAN,
	STATISTIC_MEAN,
	STATISTIC_P95,
	STATISTIC_P99,
	STATISTIC_P99_9,
	STATISTIC_MAX,
	STATISTIC_STDDEV,
	STATISTICS,
};

/* A set of statistics has a bit for each. */
#define ALL_STATISTICS ((1U << STATISTICS) - 1)

const char *statistic_name(enum statistic statistic);

/* A percentile lies @fraction of the way from the sorted value at @rank to the next. */
struct percentile_place {
	uint64_t rank;
	double fraction;
};

/* These two interpolate as NumPy does by default. There is at least one value. */
struct percentile_place percentile_place(uint64_t count, double percent);
double interpolate(double below, double above, double fraction);

/* It starts zeroed but for the total, which is the number of values to come. */
struct description {
	uint64_t total, seen;
	uint64_t next_rank; /* the lowest that a percentile still needs */
	double sum, excess; /* a Kahan sum, since long double differs between machines */
	double mean, squares;
	double around[STATISTICS][2]; /* the values just below and above each percentile */
};

void description_add(struct description *description, double value, uint64_t count);
/* A statistic that needs more samples than there are becomes NAN. */
void description_finish(const struct description *description, double statistics[STATISTICS]);
