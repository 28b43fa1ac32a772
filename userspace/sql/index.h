/* SPDX-License-Identifier: GPL-2.0-only */
/* A table's rows, grouped by their values in some columns. Each group keeps the table's order. */
#ifndef PREEN_SQL_INDEX_H
#define PREEN_SQL_INDEX_H

#include "sql/table.h"
#include "base/array.h"

#define SQL_MAX_KEY_COLUMNS 6
/* Rows are numbered in 32 bits. */
#define SQL_MAX_INDEXED_ROWS ((size_t)INT32_MAX)

/* Columns of integers or text. All bytes that are not used are 0. */
struct sql_key {
	uint8_t columns[SQL_MAX_KEY_COLUMNS];
	uint8_t count;
	bool ordered; /* the groups come as ORDER BY would give them */
};

struct sql_group {
	uint32_t hash;
	uint32_t example; /* one of its rows */
	uint32_t first, count; /* in the index's rows */
};

/* Starts zeroed but for the first three members. */
struct sql_index {
	const struct sql_table *table;
	const struct sql_rows *source;
	struct sql_key key;

	ARRAY_OF(uint32_t) rows; /* empty until it is built */
	ARRAY_OF(struct sql_group) groups;
	ARRAY_OF(uint32_t) slots; /* a hash table of groups, numbered from 1 */
};

/* Reports its failure, and is then still not built. */
int sql_index_build(struct sql_index *index);
void sql_index_free(struct sql_index *index);

/* @values has one for each column of the key. NULL if no row has them. */
const struct sql_group *sql_index_find(const struct sql_index *index,
				       const struct sql_value *values);

/* About how many rows a group has. This needs no building. */
double sql_index_group_size(const struct sql_index *index);

#endif
