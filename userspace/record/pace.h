/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * When to read a stream next: seldom, because each wake-up is a context switch in the data, but
 * before more than a set portion has piled up at the latest rate.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/common.h"

/* Every stream is read and written this often, so that a kill costs less than a second. */
#define TICK_NS (800 * NS_PER_MS)
#define SHORTEST_WAIT_NS NS_PER_MS

struct pace {
	size_t portion; /* the bytes to let pile up between reads; 0 if any amount may */
	int64_t longest_wait;
	int64_t wait;
	int64_t emptied_at;
	uint64_t bytes; /* since then */
};

static inline void pace_limit(struct pace *pace, int64_t longest_wait)
{
	pace->longest_wait = MAX(MIN(longest_wait, TICK_NS), SHORTEST_WAIT_NS);
	pace->wait = MIN(pace->wait, pace->longest_wait);
}

static inline void pace_init(struct pace *pace, size_t portion, int64_t longest_wait, int64_t now)
{
	*pace = (struct pace){
		.portion = portion,
		.wait = portion ? SHORTEST_WAIT_NS : TICK_NS,
		.emptied_at = now,
	};
	pace_limit(pace, portion ? longest_wait : TICK_NS);
}

/* The wait shrinks at once with a rising rate, and grows by steps when that falls. */
static inline void pace_emptied(struct pace *pace, int64_t now)
{
	double wait = 2.0 * (double)pace->wait;

	if (pace->portion && pace->bytes)
		wait = MIN(wait, (double)(now - pace->emptied_at) * (double)pace->portion /
					 (double)pace->bytes);
	pace->wait = MIN(MAX((int64_t)wait, SHORTEST_WAIT_NS), pace->longest_wait);
	pace->emptied_at = now;
	pace->bytes = 0;
}

static inline int64_t pace_due(const struct pace *pace)
{
	return pace->emptied_at + pace->wait;
}
