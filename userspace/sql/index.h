/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An index lists a table's rows in groups, one for each combination of values in the columns of its
 * key. A hash table finds a group. Within a group the rows keep the table's order, so a column
 * that is sorted in the table is sorted there too.
 */
#pragma once

#include <string.h>

#include "sql/table.h"
#include "base/array.h"

#define SQL_MAX_KEY_COLUMNS 6
/* An index numbers its rows in 32 bits. */
#define SQL_MAX_INDEXED_ROWS ((size_t)INT32_MAX)

/* The columns hold integers or text. Those past the count are 0, so that memcmp() compares keys. */
struct sql_key {
	uint8_t columns[SQL_MAX_KEY_COLUMNS];
	uint8_t count;
	bool groups_sorted; /* The groups follow each other as ORDER BY would give them. */
};

struct sql_group {
	uint32_t hash;
	uint32_t example; /* One of the group's rows stands in for its values. */
	uint32_t first, count; /* This stretch of the index's rows is the group. */
};

struct sql_index {
	/* The caller sets these three, and zeroes the rest. */
	const struct sql_table *table;
	const struct sql_rows *source;
	struct sql_key key;

	ARRAY_OF(uint32_t) rows; /* This is empty until the index is built. */
	ARRAY_OF(struct sql_group) groups;
	ARRAY_OF(uint32_t) slots; /* Each has a group's number plus 1, or 0 if it is free. */
};

/* Orders two values of an integer or text column as SQLite does: NULL first, text by its bytes. */
static inline int sql_compare(struct sql_value a, struct sql_value b)
{
	if (a.type != b.type)
		return (int)a.type - (int)b.type;
	if (a.type == SQL_INTEGER)
		return (a.integer > b.integer) - (a.integer < b.integer);
	return a.type == SQL_TEXT && a.text != b.text ? strcmp(a.text, b.text) : 0;
}

/* Returns 0, or -ENOMEM, reported. After a failure the index is still not built. */
int sql_index_build(struct sql_index *index);
void sql_index_free(struct sql_index *index);

/* Finds the group with @values, one for each column of the key. It is empty if no row has them. */
struct sql_group sql_index_find(const struct sql_index *index, const struct sql_value *values);

/* Estimates how many rows are in the group of a typical row. The index need not be built. */
double sql_index_group_size(const struct sql_index *index);
