// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <search.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "export/lanes.h"
#include "base/common.h"
#include "base/message.h"

struct lane_group {
	const char *name;
	uint32_t cpu;
	size_t room; /* 0 or a power of two */
	struct lane *lanes;
	/*
	 * A binary tree from index 1, whose leaves from index @room say when each lane is free.
	 * Every other node holds the earlier time of its two children.
	 */
	int64_t *free_from;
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
	group = malloc(sizeof(*group) + strlen(key->name) + 1);
	if (!group)
		return NULL;
	*group = *key;
	/* The caller's name may move or change. */
	group->name = memcpy(group + 1, key->name, strlen(key->name) + 1);
	if (tsearch(group, &lanes->tree, compare_groups))
		return group;
	free(group);
	return NULL;
}

static bool add_lanes(struct lane_group *group)
{
	size_t room = MAX(2 * group->room, 1);
	struct lane *lanes = reallocarray(group->lanes, room, sizeof(*lanes));
	int64_t *tree = lanes ? calloc(2 * room, sizeof(*tree)) : NULL;

	group->lanes = lanes ?: group->lanes;
	if (!tree)
		return false;
	for (size_t i = 0; i < room; i++)
		tree[room + i] = i < group->room ? group->free_from[group->room + i] : INT64_MIN;
	for (size_t i = group->room; i < room; i++)
		lanes[i] = (struct lane){ .number = i };
	for (size_t node = room; --node;)
		tree[node] = MIN(tree[2 * node], tree[2 * node + 1]);
	free(group->free_from);
	group->free_from = tree;
	group->room = room;
	return true;
}

static struct lane *take_lane(struct lane_group *group, int64_t start, int64_t end)
{
	size_t leaf = 1;
	int64_t *tree;

	if ((!group->room || group->free_from[1] > start) && !add_lanes(group))
		return NULL;
	tree = group->free_from;
	while (leaf < group->room)
		leaf = 2 * leaf + (tree[2 * leaf] > start);
	tree[leaf] = end;
	for (size_t node = leaf / 2; node; node /= 2)
		tree[node] = MIN(tree[2 * node], tree[2 * node + 1]);
	return &group->lanes[leaf - group->room];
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
	lane = *recent ? take_lane(*recent, start, end) : NULL;
	if (!lane)
		fail(ENOMEM, "out of memory");
	return lane;
}

static void free_group(void *node)
{
	struct lane_group *group = node;

	free(group->lanes);
	free(group->free_from);
	free(group);
}

void lanes_free(struct lanes *lanes)
{
	tdestroy(lanes->tree, free_group);
}
