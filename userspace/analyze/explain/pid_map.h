/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells whose each record of a surveyed run is, without building the schedule again. */
#pragma once

#include "analyze/explain/survey.h"

#define PID_MAP_RECENT 4096

struct pid_holder {
	uint32_t pid, utid;
	uint64_t last_record; /* UINT64_MAX for the last thread that has the pid */
};

struct pid_map {
	ARRAY_OF(struct pid_holder) holders; /* by pid, and then in their order */
	const struct pid_holder *recent[PID_MAP_RECENT]; /* by the low bits of the pid */
};

/* Fills a zeroed map. Returns 0 or -ENOMEM. free() of holders.items releases it. */
int pid_map_fill(struct pid_map *map, const struct survey *survey, const struct schedule *surveyed);

const struct pid_holder *pid_map_search(const struct pid_map *map, uint32_t pid, uint64_t number);

/* For the record with this @number, which must rise from call to call. NULL if it is nobody's. */
static inline const struct pid_holder *pid_map_find(struct pid_map *map, uint32_t pid,
						    uint64_t number)
{
	const struct pid_holder **recent = &map->recent[pid % PID_MAP_RECENT];

	if (!*recent || (*recent)->pid != pid || (*recent)->last_record < number)
		*recent = pid_map_search(map, pid, number);
	return *recent;
}
