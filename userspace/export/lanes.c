// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "export/lanes.h"
#include "base/common.h"
#include "base/message.h"

static int compare_lanes(const void *left, const void *right)
{
	const struct lane *a = left, *b = right;

	return a->cpu != b->cpu ? (a->cpu > b->cpu) - (a->cpu < b->cpu) : strcmp(a->name, b->name);
}

/* The lane gets a copy of the name, since the caller's may move or change. */
static struct lane *new_lane(const struct lane *key, unsigned int number)
{
	size_t size = strlen(key->name) + 1;
	struct lane *lane = malloc(sizeof(*lane) + size);

	if (lane)
		*lane = (struct lane){ memcpy(lane + 1, key->name, size), key->cpu,
				       .busy_until = INT64_MIN, .number = number };
	return lane;
}

static struct lane *first_lane(struct lanes *lanes, const struct lane *key)
{
	struct lane **found = tfind(key, &lanes->tree, compare_lanes);
	struct lane *lane = found ? *found : new_lane(key, 0);

	if (found || (lane && tsearch(lane, &lanes->tree, compare_lanes)))
		return lane;
	free(lane);
	return NULL;
}

struct lane *lanes_take(struct lanes *lanes, const char *name, uint32_t cpu, int64_t start,
			int64_t end)
{
	uint32_t hash = ((uint32_t)(uintptr_t)name + cpu) * 0x9e3779b1U;
	struct lane **recent = &lanes->recent[(hash >> 16) % ARRAY_SIZE(lanes->recent)], *lane;

	if (!*recent || (*recent)->cpu != cpu || strcmp((*recent)->name, name) != 0)
		*recent = first_lane(lanes, &(struct lane){ .name = name, .cpu = cpu });
	for (lane = *recent; lane && lane->busy_until > start; lane = lane->next)
		if (!lane->next)
			lane->next = new_lane(lane, lane->number + 1);
	if (lane)
		lane->busy_until = end;
	else
		fail(ENOMEM, "out of memory");
	return lane;
}

static void free_chain(void *first)
{
	for (struct lane *lane = first, *next; lane; lane = next) {
		next = lane->next;
		free(lane);
	}
}

void lanes_free(struct lanes *lanes)
{
	tdestroy(lanes->tree, free_chain);
}
