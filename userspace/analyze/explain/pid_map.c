// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "analyze/explain/pid_map.h"

static int compare_holders(const void *left, const void *right)
{
	const struct pid_holder *a = left, *b = right;

	if (a->pid != b->pid)
		return a->pid < b->pid ? -1 : 1;
	return (a->last_record > b->last_record) - (a->last_record < b->last_record);
}

int pid_map_fill(struct pid_map *map, const struct survey *survey, const struct schedule *surveyed)
{
	for (uint32_t utid = 0; utid < survey->threads.count; utid++) {
		struct pid_holder holder = { surveyed->threads[utid].pid, utid,
					     survey_last_record(survey, utid) };

		if (holder.last_record && array_add(&map->holders, holder))
			return -ENOMEM;
	}
	if (map->holders.count)
		qsort(map->holders.items, map->holders.count, sizeof(struct pid_holder),
		      compare_holders);
	/* Releases of one instant may come in another order when a merge starts late. */
	array_for_each(holder, &map->holders)
		if (holder + 1 == map->holders.items + map->holders.count ||
		    holder[1].pid != holder->pid)
			holder->last_record = UINT64_MAX;
	return 0;
}

const struct pid_holder *pid_map_search(const struct pid_map *map, uint32_t pid, uint64_t number)
{
	const struct pid_holder key = { pid, .last_record = number }, *holders = map->holders.items;
	size_t low = 0, high = map->holders.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (compare_holders(&holders[middle], &key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low < map->holders.count && holders[low].pid == pid ? &holders[low] : NULL;
}
