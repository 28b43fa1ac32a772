/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The period of a thread that sets a new timer for each release, from the spacing of its releases.
 * It is exact for absolute timers, and otherwise the median of the latest spacings.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define RHYTHM_SPACINGS 9
/* After this many, a rhythm is settled at the latest. */
#define RHYTHM_SETTLING 5

/* A zeroed one knows nothing. */
struct rhythm {
	int64_t spacings[RHYTHM_SPACINGS];
	uint64_t count;
	int64_t period; /* 0 before the first spacing */
	bool is_settled; /* the period no longer rests on a spacing or two */
};

/* @spacing, which is positive, lies between a job's release and the next. */
void rhythm_add(struct rhythm *rhythm, int64_t spacing, int64_t response);

/* How many releases the thread left out after that job, because they were past already. */
int64_t rhythm_skipped(const struct rhythm *rhythm, int64_t spacing, int64_t response);
