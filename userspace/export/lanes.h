/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Viewers pair each end with the latest start, so spans that overlap must go on different tracks.
 * This hands out such lanes, and makes a new one only when all of a name and CPU are busy.
 */
#pragma once

#include <stdint.h>

struct lane {
	unsigned int number; /* among the lanes of its name and CPU */
	uint64_t id; /* the caller's to set; 0 in a new lane */
};

/* Starts zeroed. */
struct lanes {
	void *tree; /* holds a group of lanes for each name and CPU */
	struct lane_group *recent[1024]; /* spares most searches of the tree */
};

/*
 * Takes the first lane that is free from @start, until @end. The pointer lasts until the next call.
 * Returns NULL, reported, if memory is short.
 */
struct lane *lanes_take(struct lanes *lanes, const char *name, uint32_t cpu, int64_t start,
			int64_t end);
void lanes_free(struct lanes *lanes);
