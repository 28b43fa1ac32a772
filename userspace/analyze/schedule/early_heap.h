/* SPDX-License-Identifier: GPL-2.0-only */
/* The records that were logged early, until their time has come. */
#pragma once

#include <preen/sched_record.h>

#include "base/array.h"

/* The heap moves only these. One beyond its end keeps its place for the next record. */
struct early_entry {
	int64_t key;
	size_t place;
};

/* Starts zeroed. The first entry is the earliest. */
struct early_heap {
	ARRAY_OF(struct early_entry) entries;
	ARRAY_OF(struct st_record) records; /* by place */
};

/* Returns 0, or reports and returns -ENOMEM. */
static inline int early_push(struct early_heap *early, const struct st_record *record, int64_t key)
{
	size_t slot = early->entries.count, place;
	struct early_entry *heap;

	if (slot == early->records.count) {
		if (array_reserve(&early->entries, slot + 1) ||
		    array_add(&early->records, (struct st_record){ 0 }))
			return -ENOMEM;
		early->entries.items[slot].place = slot;
	}
	heap = early->entries.items;
	place = heap[early->entries.count++].place;
	for (; slot && heap[(slot - 1) / 2].key > key; slot = (slot - 1) / 2)
		heap[slot] = heap[(slot - 1) / 2];
	heap[slot] = (struct early_entry){ key, place };
	early->records.items[place] = *record;
	return 0;
}

static inline void early_pop(struct early_heap *early)
{
	struct early_entry *heap = early->entries.items;
	const size_t count = --early->entries.count, freed = heap->place;
	const struct early_entry last = heap[count];
	size_t slot = 0;

	for (size_t child = 1; child < count; slot = child, child = 2 * slot + 1) {
		child += heap[child + 1].key < heap[child].key;
		if (last.key <= heap[child].key)
			break;
		heap[slot] = heap[child];
	}
	heap[slot] = last;
	heap[count].place = freed;
}
