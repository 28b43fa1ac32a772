// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "sql/search.h"
#include "base/common.h"
#include "base/message.h"

#define PREFETCHED_ROWS 8

/* What all the searches by one key share. With an empty key, the index is never built. */
struct sql_access_path {
	struct sql_access_path *next;
	struct sql_index index;
	size_t rejected_rows; /* This counts from the last time that something was built. */
	struct sql_extremes *extremes[]; /* Each column may have them, over the index's rows. */
};

static struct sql_access_path *path_for(struct sql_store *store, const struct sql_key *key)
{
	struct sql_access_path *path;

	for (path = store->paths; path; path = path->next)
		if (!memcmp(&path->index.key, key, sizeof(*key)))
			return path;
	path = calloc(1, sizeof(*path) + store->table->column_count * sizeof(void *));
	if (path) {
		path->index = (struct sql_index){ store->table, &store->rows, .key = *key };
		path->next = store->paths;
		store->paths = path;
	}
	return path;
}

struct sql_key sql_request_equalities(const struct sql_request *request)
{
	struct sql_key key = { 0 };
	uint64_t columns = 0;

	for (size_t i = 0; i < request->condition_count; i++)
		if (request->conditions[i].test == SQL_EQUALS)
			columns |= UINT64_C(1) << request->conditions[i].column;
	/* In the table's order, so that one index serves however the query is written. */
	for (; columns && key.count < SQL_MAX_KEY_COLUMNS; columns &= columns - 1)
		key.columns[key.count++] = __builtin_ctzll(columns);
	return key;
}

static bool is_binary_search(const struct sql_store *store, const struct sql_condition *condition)
{
	return condition->test == SQL_WITHIN &&
	       store->table->columns[condition->column].order != SQL_UNSORTED;
}

/* Builds one thing that the search lacks: first the index, and then the extremes of a column. */
static int improve_path(const struct sql_search *search)
{
	const struct sql_store *store = search->store;
	struct sql_access_path *path = search->path;

	path->rejected_rows = 0;
	if (path->index.key.count && !path->index.rows.count)
		return sql_index_build(&path->index);
	for (size_t i = 0; i < search->request.condition_count; i++) {
		const struct sql_condition *condition = &search->request.conditions[i];
		struct sql_extremes **extremes = &path->extremes[condition->column];

		if (condition->test != SQL_WITHIN || is_binary_search(store, condition) ||
		    *extremes)
			continue;
		*extremes = sql_extremes_build(&store->rows, path->index.rows.items,
					       &store->table->columns[condition->column]);
		return *extremes ? 0 : fail(ENOMEM, "out of memory");
	}
	return 0;
}

/* Keeps only the group of the index that has the values which the equalities ask for. */
static void choose_group(struct sql_search *search)
{
	const struct sql_index *index = &search->path->index;
	const struct sql_condition *conditions = search->request.conditions;
	struct sql_value values[SQL_MAX_KEY_COLUMNS];
	struct sql_group group;

	for (size_t part = 0; part < index->key.count; part++)
		for (size_t i = 0; i < search->request.condition_count; i++)
			if (conditions[i].test == SQL_EQUALS &&
			    conditions[i].column == index->key.columns[part])
				values[part] = conditions[i].value;
	group = sql_index_find(index, values);
	search->candidates.first = group.first;
	search->candidates.end = group.first + group.count;
}

/* The position of the first candidate with at least @least in the sorted @column. */
static size_t first_at_least(const struct sql_store *store, const struct sql_candidates *candidates,
			     const struct sql_column *column, int64_t least)
{
	size_t low = candidates->first, high = candidates->end;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		struct sql_value cell =
			column->read(store->rows.data, sql_candidate(candidates, middle));

		if (cell.type == SQL_NULL || cell.integer < least)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void sql_store_narrow(const struct sql_store *store, const struct sql_condition *condition,
		      struct sql_candidates *candidates)
{
	const struct sql_column *column = &store->table->columns[condition->column];
	const struct sql_range range = condition->range;

	/* Even without a lower bound, this drops the NULLs. */
	candidates->first = first_at_least(store, candidates, column, range.low);
	if (column->order == SQL_KEY && range.low == range.high)
		candidates->end = MIN(candidates->end, candidates->first + 1);
	if (range.high < INT64_MAX)
		candidates->end = first_at_least(store, candidates, column, range.high + 1);
}

/* A condition that the current row does not meet, or NULL if it meets them all. */
static const struct sql_condition *failed_condition(const struct sql_search *search)
{
	const struct sql_store *store = search->store;

	for (size_t i = 0; i < search->request.condition_count; i++) {
		const struct sql_condition *condition = &search->request.conditions[i];
		struct sql_value cell;

		if (is_binary_search(store, condition))
			continue;
		cell = store->table->columns[condition->column].read(store->rows.data, search->row);
		if (condition->test == SQL_EQUALS && sql_compare(cell, condition->value))
			return condition;
		if (condition->test == SQL_WITHIN &&
		    (cell.type == SQL_NULL || cell.integer < condition->range.low ||
		     cell.integer > condition->range.high))
			return condition;
	}
	return NULL;
}

/*
 * The rows of an index are scattered in memory, so each would be a cache miss. This must be
 * inlined, or the compiler drops the call for having no effect.
 */
static inline __attribute__((always_inline)) void fetch_ahead(const struct sql_search *search)
{
	const struct sql_candidates *left = &search->candidates;
	const struct sql_rows *rows = &search->store->rows;
	size_t ahead = search->request.descending ? left->end - PREFETCHED_ROWS :
						    left->first + PREFETCHED_ROWS;
	const char *item;

	if (!left->list || !rows->items || left->end - left->first <= PREFETCHED_ROWS)
		return;
	item = (const char *)rows->items + left->list[ahead] * rows->item_size;
	__builtin_prefetch(item);
	__builtin_prefetch(item + rows->item_size - 1);
}

void sql_search_next(struct sql_search *search)
{
	struct sql_candidates *left = &search->candidates;
	const bool descending = search->request.descending;

	while (left->first < left->end) {
		const struct sql_condition *failed;
		const struct sql_extremes *extremes;

		fetch_ahead(search);
		search->row = sql_candidate(left, descending ? --left->end : left->first++);
		failed = failed_condition(search);
		if (!failed)
			return;
		search->path->rejected_rows++;
		extremes = search->path->extremes[failed->column];
		/*
		 * In a self-join, the index may have been built since this search began without it.
		 */
		if (extremes && failed->test == SQL_WITHIN &&
		    left->list == search->path->index.rows.items)
			sql_extremes_skip(extremes, failed->range, left, descending);
	}
	search->done = true;
}

int sql_search_start(struct sql_search *search)
{
	struct sql_request *request = &search->request;
	struct sql_store *store = search->store;
	struct sql_key key =
		request->order.count ? request->order : sql_request_equalities(request);
	struct sql_access_path *path;

	if (store->rows.count > SQL_MAX_INDEXED_ROWS)
		key = (struct sql_key){ 0 };
	path = search->path = path_for(store, &key);
	if (!path)
		return fail(ENOMEM, "out of memory");
	if ((path->rejected_rows > store->rows.count / 2 ||
	     (request->order.count && !path->index.rows.count)) &&
	    improve_path(search))
		return -ENOMEM;

	search->candidates = (struct sql_candidates){ .end = store->rows.count };
	if (path->index.rows.count) {
		search->candidates.list = path->index.rows.items;
		if (!request->order.count)
			choose_group(search);
	}
	for (size_t i = 0; i < request->condition_count; i++)
		if (is_binary_search(store, &request->conditions[i]))
			sql_store_narrow(store, &request->conditions[i], &search->candidates);
	search->done = false;
	sql_search_next(search);
	/*
	 * The first row has the values that were asked for, and its text lives as long as the
	 * table.
	 */
	for (size_t i = 0; i < request->condition_count && !search->done; i++) {
		struct sql_condition *condition = &request->conditions[i];

		if (condition->value.type == SQL_TEXT)
			condition->value = store->table->columns[condition->column].read(
				store->rows.data, search->row);
	}
	return 0;
}

int sql_store_load(struct sql_store *store)
{
	int err;

	if (store->rows.data)
		return 0;
	store->rows.data = calloc(1, store->table->data_size);
	if (!store->rows.data)
		return fail(ENOMEM, "out of memory");
	err = store->table->load(store->data, &store->rows);
	if (err)
		sql_store_free(store);
	return err;
}

void sql_store_free(struct sql_store *store)
{
	if (store->rows.data && store->table->unload)
		store->table->unload(store->rows.data);
	free(store->rows.data);
	store->rows = (struct sql_rows){ 0 };
	while (store->paths) {
		struct sql_access_path *path = store->paths;

		store->paths = path->next;
		for (size_t column = 0; column < store->table->column_count; column++)
			free(path->extremes[column]);
		sql_index_free(&path->index);
		free(path);
	}
}
