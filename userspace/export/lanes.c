// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "export/lanes.h"
#include "base/common.h"
#include "base/message.h"

struct lane_group {
	const char *name;
	uint32_t cpu;
	struct lane *first;
};

static int compare_groups(const void *left, const void *right)
{
	const struct lane_group *a = left, *b = right;

	return a->cpu != b->cpu ? (a->cpu > b->cpu) - (a->cpu < b->cpu) : strcmp(a->name, b->name);
}

static struct lane_group *find_group(struct lanes *lanes, const struct lane_group *key)
{
	struct lane_group **found = tfind(key, &lanes->tree, compare_groups), *group;

	if (found)
		return *found;
	group = malloc(sizeof(*group));
	if (!group)
		return NULL;
	*group = *key;
	if (tsearch(group, &lanes->tree, compare_groups))
		return group;
	free(group);
	return NULL;
}

static struct lane *find_lane(struct lane_group *group, int64_t start)
{
	struct lane **link = &group->first;
	unsigned int number = 0;

	for (; *link && (*link)->busy_until > start; link = &(*link)->next)
		number++;
	if (!*link)
		*link = calloc(1, sizeof(**link));
	if (*link)
		(*link)->number = number;
	return *link;
}

struct lane *lanes_take(struct lanes *lanes, const char *name, uint32_t cpu, int64_t start,
			int64_t end)
{
	const struct lane_group key = { .name = name, .cpu = cpu };
	uint32_t hash = ((uint32_t)(uintptr_t)name + cpu) * 0x9e3779b1U;
	struct lane_group **recent = &lanes->recent[(hash >> 16) % ARRAY_SIZE(lanes->recent)];
	struct lane *lane;

	if (!*recent || compare_groups(*recent, &key))
		*recent = find_group(lanes, &key);
	lane = *recent ? find_lane(*recent, start) : NULL;
	if (lane)
		lane->busy_until = end;
	else
		fail(ENOMEM, "out of memory");
	return lane;
}

static void free_group(void *node)
{
	struct lane_group *group = node;

	while (group->first) {
		struct lane *lane = group->first;

		group->first = lane->next;
		free(lane);
	}
	free(group);
}

void lanes_free(struct lanes *lanes)
{
	tdestroy(lanes->tree, free_group);
}
