// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analyze/stats/statistics.h"

#define NO_PERCENTILE (-1)

static const struct {
	const char *name;
	double percent;
} definitions[STATISTICS] = {
	[STATISTIC_MIN] = { "min", 0 },
	[STATISTIC_MEDIAN] = { "median", 50 },
	[STATISTIC_MEAN] = { "mean", NO_PERCENTILE },
	[STATISTIC_P95] = { "p95", 95 },
	[STATISTIC_P99] = { "p99", 99 },
	[STATISTIC_P99_9] = { "p99_9", 99.9 },
	[STATISTIC_MAX] = { "max", 100 },
	[STATISTIC_STDDEV] = { "stddev", NO_PERCENTILE },
};

const char *statistic_name(enum statistic statistic)
{
	return definitions[statistic].name;
}

struct percentile_place percentile_place(uint64_t count, double percent)
{
	double rank = (double)(count - 1) * (percent / 100);

	return (struct percentile_place){ (uint64_t)rank, rank - floor(rank) };
}

double interpolate(double below, double above, double fraction)
{
	if (fraction == 0)
		return below;
	return fraction < 0.5 ? below + (above - below) * fraction :
				above - (above - below) * (1 - fraction);
}

static struct percentile_place place_of(const struct description *description,
					enum statistic statistic)
{
	return percentile_place(description->total, definitions[statistic].percent);
}

/* @value has the ranks from description->seen up to @end. */
static void take_ranks(struct description *description, double value, uint64_t end)
{
	description->next_rank = UINT64_MAX;
	for (int statistic = 0; statistic < STATISTICS; statistic++) {
		if (definitions[statistic].percent == NO_PERCENTILE)
			continue;
		for (int side = 0; side < 2; side++) {
			uint64_t rank = place_of(description, statistic).rank + side;

			if (rank >= description->seen && rank < end)
				description->around[statistic][side] = value;
			else if (rank >= end && rank < description->next_rank)
				description->next_rank = rank;
		}
	}
}

void description_add(struct description *description, double value, uint64_t count)
{
	uint64_t end = description->seen + count;
	double offset = value - description->mean;
	double term = value * (double)count - description->excess, sum = description->sum + term;

	if (end > description->next_rank)
		take_ranks(description, value, end);
	description->seen = end;
	description->excess = (sum - description->sum) - term;
	description->sum = sum;
	/* West's update, which does not cancel as a sum of squares does. */
	description->mean += offset * ((double)count / (double)end);
	description->squares += (double)count * offset * (value - description->mean);
}

static double percentile(const struct description *description, enum statistic statistic)
{
	const double *around = description->around[statistic];

	return interpolate(around[0], around[1], place_of(description, statistic).fraction);
}

void description_finish(const struct description *description, double statistics[STATISTICS])
{
	uint64_t total = description->total;

	for (int statistic = 0; statistic < STATISTICS; statistic++)
		statistics[statistic] = total && definitions[statistic].percent != NO_PERCENTILE ?
						percentile(description, statistic) :
						NAN;
	/* Rounding must not move the mean of equal values off them. */
	if (total)
		statistics[STATISTIC_MEAN] =
			fmax(statistics[STATISTIC_MIN],
			     fmin(statistics[STATISTIC_MAX], description->sum / (double)total));
	if (total > 1)
		statistics[STATISTIC_STDDEV] = sqrt(description->squares / (double)(total - 1));
}
