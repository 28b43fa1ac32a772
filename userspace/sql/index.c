// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "sql/index.h"
#include "base/common.h"

#define SAMPLED_ROWS 256
/* This is 2^64 over the golden ratio. Multiplying by it spreads similar numbers far apart. */
#define MIXER UINT64_C(0x9e3779b97f4a7c15)

static inline void read_key(const struct sql_index *index, size_t row, struct sql_value *values)
{
	for (size_t i = 0; i < index->key.count; i++)
		values[i] =
			index->table->columns[index->key.columns[i]].read(index->source->data, row);
}

static inline uint32_t hash_key(const struct sql_index *index, const struct sql_value *values)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < index->key.count; i++) {
		if (values[i].type == SQL_INTEGER)
			hash += (uint64_t)values[i].integer;
		else if (values[i].type == SQL_TEXT)
			for (const char *letter = values[i].text; *letter; letter++)
				hash = hash * 257 + (unsigned char)*letter;
		hash = (hash ^ hash >> 32) * MIXER;
	}
	return hash >> 32;
}

static inline int compare_with_row(const struct sql_index *index, const struct sql_value *values,
				   size_t row)
{
	int order = 0;

	for (size_t i = 0; i < index->key.count && !order; i++) {
		const struct sql_column *column = &index->table->columns[index->key.columns[i]];

		order = sql_compare(values[i], column->read(index->source->data, row));
	}
	return order;
}

/*
 * Finds the slot of the group with @values, or else the free slot where that group belongs. A
 * caller who knows that the group has no slot yet can pass NULL.
 */
static inline uint32_t *find_slot(const struct sql_index *index, const struct sql_value *values,
				  uint32_t hash)
{
	const size_t mask = index->slots.count - 1;

	for (size_t at = hash & mask;; at = (at + 1) & mask) {
		uint32_t *slot = &index->slots.items[at];

		if (!*slot ||
		    (values && index->groups.items[*slot - 1].hash == hash &&
		     !compare_with_row(index, values, index->groups.items[*slot - 1].example)))
			return slot;
	}
}

static int resize_slots(struct sql_index *index, size_t count)
{
	if (array_reserve(&index->slots, count))
		return -ENOMEM;
	index->slots.count = count;
	memset(index->slots.items, 0, count * sizeof(*index->slots.items));
	for (size_t i = 0; i < index->groups.count; i++)
		*find_slot(index, NULL, index->groups.items[i].hash) = i + 1;
	return 0;
}

/* Creates the groups and counts their rows. Notes the number of each row's group in @group_of. */
static int find_groups(struct sql_index *index, uint32_t *group_of)
{
	struct sql_value values[SQL_MAX_KEY_COLUMNS];

	index->groups.count = 0;
	if (resize_slots(index, 1024))
		return -ENOMEM;
	for (size_t row = 0; row < index->source->count; row++) {
		uint32_t hash, *slot;

		read_key(index, row, values);
		hash = hash_key(index, values);
		slot = find_slot(index, values, hash);
		if (!*slot) {
			if (array_add(&index->groups,
				      (struct sql_group){ .hash = hash, .example = row }))
				return -ENOMEM;
			*slot = index->groups.count;
		}
		group_of[row] = *slot - 1;
		index->groups.items[*slot - 1].count++;
		if (index->groups.count > index->slots.count / 3 &&
		    resize_slots(index, 2 * index->slots.count))
			return -ENOMEM;
	}
	return 0;
}

static int compare_groups(const void *left, const void *right, void *context)
{
	const struct sql_index *index = context;
	struct sql_value values[SQL_MAX_KEY_COLUMNS];

	read_key(index, index->groups.items[*(const uint32_t *)left].example, values);
	return compare_with_row(index, values,
				index->groups.items[*(const uint32_t *)right].example);
}

/* Gives each group its stretch of the index's rows, and fills that from the back. */
static void place_rows(struct sql_index *index, const uint32_t *group_of)
{
	struct sql_group *groups = index->groups.items;
	/* The order of the groups borrows the memory of the rows, which are written after it. */
	uint32_t *order = index->rows.items, end = 0;

	for (size_t i = 0; i < index->groups.count; i++)
		order[i] = i;
	if (index->key.groups_sorted)
		qsort_r(order, index->groups.count, sizeof(*order), compare_groups, index);
	for (size_t i = 0; i < index->groups.count; i++) {
		end += groups[order[i]].count;
		groups[order[i]].first = end;
	}
	for (size_t row = index->source->count; row--;)
		index->rows.items[--groups[group_of[row]].first] = row;
	index->rows.count = index->source->count;
}

int sql_index_build(struct sql_index *index)
{
	const size_t room = MAX(index->source->count, 1);
	ARRAY_OF(uint32_t) group_of = { 0 };
	int err = array_reserve(&group_of, room);

	if (!err)
		err = array_reserve(&index->rows, room);
	if (!err)
		err = find_groups(index, group_of.items);
	if (!err)
		place_rows(index, group_of.items);
	free(group_of.items);
	return err;
}

void sql_index_free(struct sql_index *index)
{
	free(index->rows.items);
	free(index->groups.items);
	free(index->slots.items);
}

struct sql_group sql_index_find(const struct sql_index *index, const struct sql_value *values)
{
	uint32_t number = *find_slot(index, values, hash_key(index, values));

	return number ? index->groups.items[number - 1] : (struct sql_group){ 0 };
}

/* The share of the pairs in a sample that agree is the chance that two rows share a group. */
double sql_index_group_size(const struct sql_index *index)
{
	const size_t count = index->source->count, sampled = MIN(count, SAMPLED_ROWS);
	struct sql_value values[SQL_MAX_KEY_COLUMNS];
	uint32_t hashes[SAMPLED_ROWS];
	size_t agreements = 0;

	if (sampled < 2)
		return (double)count;
	for (size_t i = 0; i < sampled; i++) {
		/* An even stride could keep meeting the same task of a periodic schedule. */
		size_t stride = count / sampled, jitter = (i * i * MIXER >> 32) % stride;

		read_key(index, (size_t)((uint64_t)i * count / sampled) + jitter, values);
		hashes[i] = hash_key(index, values);
		for (size_t earlier = 0; earlier < i; earlier++)
			agreements += hashes[earlier] == hashes[i];
	}
	return 1 + (double)(count - 1) * 2 * (double)agreements / (double)(sampled * (sampled - 1));
}
