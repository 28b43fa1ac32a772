/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the rows of a table that meet some conditions. It knows nothing of SQLite.
 *
 * A search narrows its candidates in three steps. Equalities pick one group of an index. Ranges on
 * sorted columns are binary searches within that group. Ranges on other columns skip rows with the
 * help of the column's extremes. Indexes and extremes cost more than a scan, so they are built only
 * once searches have rejected many rows for lack of them. The result is the same either way.
 */
#pragma once

#include "sql/extremes.h"
#include "sql/index.h"

#define SQL_MAX_CONDITIONS 16

struct sql_condition {
	uint8_t column;
	enum {
		SQL_EQUALS, /* The cell is the value. Here NULL equals NULL. */
		SQL_WITHIN, /* The cell is an integer in the range. */
	} test;
	struct sql_value value;
	struct sql_range range;
};

/* What a search is asked for. */
struct sql_request {
	struct sql_condition conditions[SQL_MAX_CONDITIONS];
	size_t condition_count;
	/*
	 * Rows come sorted by these columns, and then in the table's order. A request that has some
	 * must have no condition on a sorted column.
	 */
	struct sql_key order;
	bool descending;
};

struct sql_access_path;

/* A table, its rows once they are loaded, and all that searches have built for it. */
struct sql_store {
	const struct sql_table *table;
	struct sql_data *data; /* The rows are loaded from this. */
	struct sql_rows rows;
	struct sql_access_path *paths;
};

struct sql_search {
	/* The caller sets these two. */
	struct sql_store *store;
	struct sql_request request;

	/* The caller reads these two. The row is valid until the search is done. */
	size_t row;
	bool done;

	struct sql_access_path *path;
	struct sql_candidates candidates;
};

/* Goes to the first row. The request's text may be freed afterwards. Reports its failure. */
int sql_search_start(struct sql_search *search);
void sql_search_next(struct sql_search *search);

/* The columns on which @request has an equality, as many as fit into a key. */
struct sql_key sql_request_equalities(const struct sql_request *request);

/* Drops the @candidates that fail @condition, which is a range on a sorted column. */
void sql_store_narrow(const struct sql_store *store, const struct sql_condition *condition,
		      struct sql_candidates *candidates);

/* Does nothing the second time. Reports its failures. */
int sql_store_load(struct sql_store *store);
void sql_store_free(struct sql_store *store);
