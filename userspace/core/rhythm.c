// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <sys/param.h>

#include "core/rhythm.h"

/* A thread that sleeps for what is left of its period keeps to it only within such a part. */
#define JITTER_SHARE 64

static int64_t lower_median(const int64_t *values, size_t count)
{
	int64_t sorted[RHYTHM_SPACINGS] = { 0 };

	for (size_t i = 0; i < count; i++) {
		size_t place = i;

		for (; place && sorted[place - 1] > values[i]; place--)
			sorted[place] = sorted[place - 1];
		sorted[place] = values[i];
	}
	return sorted[(count - 1) / 2];
}

int64_t rhythm_skipped(const struct rhythm *rhythm, int64_t spacing, int64_t response)
{
	int64_t period = rhythm->period, count;

	if (!period || response <= period)
		return 0;
	count = (spacing + period / 2) / period;
	return count && llabs(spacing - count * period) <= period / JITTER_SHARE ? count - 1 : 0;
}

void rhythm_add(struct rhythm *rhythm, int64_t spacing, int64_t response)
{
	int64_t last = rhythm->spacings[(rhythm->count + RHYTHM_SPACINGS - 1) % RHYTHM_SPACINGS];

	if (rhythm_skipped(rhythm, spacing, response))
		spacing = rhythm->period;
	rhythm->spacings[rhythm->count++ % RHYTHM_SPACINGS] = spacing;
	rhythm->period = spacing == last ? spacing :
					   lower_median(rhythm->spacings,
							MIN(rhythm->count, RHYTHM_SPACINGS));
	rhythm->is_settled |= spacing == last || rhythm->count >= RHYTHM_SETTLING;
}
