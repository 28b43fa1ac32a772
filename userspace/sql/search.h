/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding the rows of a table that meet some conditions. */
#ifndef PREEN_SQL_SEARCH_H
#define PREEN_SQL_SEARCH_H

#include "sql/index.h"

#define SQL_MAX_CONDITIONS 16

enum sql_test {
	SQL_TEST_RANGE, /* an integer from low to high */
	SQL_TEST_EQUAL, /* the integer low, or the text */
	SQL_TEST_OTHER_TEXT,
	SQL_TEST_NULL,
	SQL_TEST_NOT_NULL,
};

struct sql_condition {
	const struct sql_column *column;
	enum sql_test test;
	int64_t low, high;
	const char *text;
};

struct stored_index;

/* A table, its rows once they are loaded, and the indexes that its searches have earned. */
struct sql_store {
	const struct sql_table *table;
	struct sql_rows rows;
	struct stored_index *indexes;
};

struct sql_search {
	struct sql_store *store;
	struct sql_condition conditions[SQL_MAX_CONDITIONS];
	size_t condition_count;
	/* If ordered, the rows come in its order. Else each of its columns has an SQL_TEST_EQUAL.
	 */
	struct sql_key key;
	bool descending;

	size_t row; /* the current one, unless done */
	bool done;

	struct stored_index *awaited; /* the index that would have served, and is not built yet */
	const uint32_t *candidates; /* NULL where all rows are */
	size_t first, end; /* what is left of them */
};

/* Goes to the first row for the store, conditions, key and direction. Reports its failure. */
int sql_search_start(struct sql_search *search);
void sql_search_next(struct sql_search *search);

/* How many rows have less than @value in the sorted @column. */
size_t sql_store_count_below(struct sql_store *store, const struct sql_column *column,
			     int64_t value);

/* Does nothing the second time. Reports its failures. */
int sql_store_load(struct sql_store *store, struct sql_data *data);
void sql_store_free(struct sql_store *store);

#endif
