// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/merge.h"
#include "base/message.h"

/* No lane has this number, so it marks a match that nobody has reached yet. */
#define NOBODY UINT64_MAX

int merge_start(struct merge *merge, size_t lanes,
		struct merge_key (*first_key)(void *context, size_t lane), void *context)
{
	size_t slots = lanes + 1;
	uint64_t *words = malloc(2 * slots * sizeof(*words));

	if (!words)
		return fail(ENOMEM, "out of memory");
	*merge = (struct merge){ memset(words, 0xff, 2 * slots * sizeof(*words)), words + slots,
				 lanes };
	for (size_t lane = 0; lane < lanes; lane++) {
		struct merge_key key = first_key(context, lane);
		struct merge_entry entry = { key.high, (uint64_t)key.low << 32 | lane };
		size_t slot = (lanes + lane) / 2;

		/* The first to reach a match waits there for the second. */
		for (; slot && merge->lows_and_lanes[slot] != NOBODY; slot /= 2)
			entry = merge_play(*merge, slot, entry);
		merge->highs[slot] = entry.high;
		merge->lows_and_lanes[slot] = entry.low_and_lane;
	}
	return 0;
}
