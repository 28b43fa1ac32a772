/* SPDX-License-Identifier: GPL-2.0-only */
/* Viewers pair each end with the latest start, so spans that overlap need a lane each. */
#ifndef PREEN_EXPORT_LANES_H
#define PREEN_EXPORT_LANES_H

#include <stdint.h>

struct lane {
	struct lane *next;
	int64_t busy_until;
	unsigned int number; /* among the lanes of its name and CPU */
	uint64_t id; /* the caller's to set; 0 in a new lane */
};

struct lane_group;

/* Starts zeroed. */
struct lanes {
	void *tree; /* of groups, by name and CPU */
	struct lane_group *recent[1024];
};

/* A lane for @name on @cpu that is free from @start; NULL, reported, if memory is short. */
struct lane *lanes_take(struct lanes *lanes, const char *name, uint32_t cpu, int64_t start,
			int64_t end);
void lanes_free(struct lanes *lanes);

#endif
