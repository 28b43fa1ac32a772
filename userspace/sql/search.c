// SPDX-License-Identifier: GPL-2.0-only
/*
 * Conditions on sorted columns are binary searches. Equalities on any others use an index of just
 * those columns, whose groups keep the table's order, so that the two combine.
 */
#include <stdlib.h>
#include <string.h>

#include "sql/search.h"
#include "base/common.h"
#include "base/message.h"

#define PREFETCHED_ROWS 8

struct stored_index {
	struct sql_index index;
	struct stored_index *next;
	/* An index costs a few scans, so it is built once searches have wasted most of one. */
	size_t wasted_rows;
};

static struct stored_index *index_for(struct sql_store *store, const struct sql_key *key)
{
	struct stored_index *stored = store->indexes;

	while (stored && memcmp(&stored->index.key, key, sizeof(*key)) != 0)
		stored = stored->next;
	if (stored)
		return stored;
	stored = malloc(sizeof(*stored));
	if (stored) {
		*stored = (struct stored_index){
			.index = { .table = store->table, .source = &store->rows, .key = *key },
			.next = store->indexes,
		};
		store->indexes = stored;
	}
	return stored;
}

/* False unless every column of the key has one. */
static bool get_wanted_values(const struct sql_search *search, struct sql_value *values)
{
	const struct sql_condition *end = search->conditions + search->condition_count;

	for (size_t i = 0; i < search->key.count; i++) {
		const struct sql_column *column =
			&search->store->table->columns[search->key.columns[i]];
		const struct sql_condition *condition = search->conditions;

		while (condition < end &&
		       (condition->column != column || condition->test != SQL_TEST_EQUAL))
			condition++;
		if (condition == end)
			return false;
		values[i] =
			condition->text ? sql_text(condition->text) : sql_integer(condition->low);
	}
	return true;
}

static int choose_candidates(struct sql_search *search)
{
	struct sql_value values[SQL_MAX_KEY_COLUMNS];
	const struct sql_group *group;
	struct stored_index *stored;

	if (!search->key.count || (!search->key.ordered && !get_wanted_values(search, values)))
		return 0;
	stored = index_for(search->store, &search->key);
	if (!stored)
		return fail(ENOMEM, "out of memory");
	if (!stored->index.rows.count &&
	    (search->key.ordered || stored->wasted_rows > search->end / 2) &&
	    sql_index_build(&stored->index))
		return -ENOMEM;
	if (!stored->index.rows.count) {
		search->awaited = stored;
		return 0;
	}
	search->candidates = stored->index.rows.items;
	if (search->key.ordered)
		return 0;
	group = sql_index_find(&stored->index, values);
	search->first = group ? group->first : 0;
	search->end = group ? group->first + group->count : 0;
	return 0;
}

static size_t candidate(const struct sql_search *search, size_t position)
{
	return search->candidates ? search->candidates[position] : position;
}

/* The first of the remaining candidates with at least @least in the sorted @column. */
static size_t first_at_least(const struct sql_search *search, const struct sql_column *column,
			     int64_t least)
{
	size_t low = search->first, high = search->end;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		struct sql_value value =
			column->read(search->store->rows.data, candidate(search, middle));

		if (value.type == SQL_NULL || value.integer < least)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

size_t sql_store_count_below(struct sql_store *store, const struct sql_column *column,
			     int64_t value)
{
	return first_at_least(&(struct sql_search){ .store = store, .end = store->rows.count },
			      column, value);
}

static bool is_searchable(const struct sql_condition *condition)
{
	return condition->column->order != SQL_UNSORTED &&
	       (condition->test == SQL_TEST_RANGE || condition->test == SQL_TEST_EQUAL);
}

static void narrow(struct sql_search *search, const struct sql_condition *condition)
{
	if (condition->low > INT64_MIN)
		search->first = first_at_least(search, condition->column, condition->low);
	if (condition->test == SQL_TEST_EQUAL && condition->column->order == SQL_KEY)
		search->end = MIN(search->end, search->first + 1);
	if (condition->high < INT64_MAX)
		search->end = first_at_least(search, condition->column, condition->high + 1);
}

static bool holds(const struct sql_condition *condition, struct sql_value value)
{
	if (value.type == SQL_NULL || condition->test == SQL_TEST_NULL)
		return value.type == SQL_NULL && condition->test == SQL_TEST_NULL;
	if (condition->test == SQL_TEST_NOT_NULL)
		return true;
	if (value.type == SQL_TEXT)
		return !strcmp(value.text, condition->text) == (condition->test == SQL_TEST_EQUAL);
	return value.integer >= condition->low && value.integer <= condition->high;
}

static bool row_meets_conditions(const struct sql_search *search, size_t row)
{
	for (size_t i = 0; i < search->condition_count; i++) {
		const struct sql_condition *condition = &search->conditions[i];

		if (!holds(condition, condition->column->read(search->store->rows.data, row)))
			return false;
	}
	return true;
}

/* Out of line, the compiler would drop it for having no effect. */
static inline __attribute__((always_inline)) void fetch_ahead(const struct sql_search *search)
{
	const struct sql_rows *rows = &search->store->rows;
	size_t ahead = search->descending ? search->end - PREFETCHED_ROWS :
					    search->first + PREFETCHED_ROWS;
	const char *item;

	if (!search->candidates || !rows->items || search->end - search->first <= PREFETCHED_ROWS)
		return;
	item = (const char *)rows->items + search->candidates[ahead] * rows->item_size;
	__builtin_prefetch(item);
	__builtin_prefetch(item + rows->item_size - 1);
}

void sql_search_next(struct sql_search *search)
{
	while (search->first < search->end) {
		fetch_ahead(search);
		search->row =
			candidate(search, search->descending ? --search->end : search->first++);
		if (row_meets_conditions(search, search->row))
			return;
		if (search->awaited)
			search->awaited->wasted_rows++;
	}
	search->done = true;
}

int sql_search_start(struct sql_search *search)
{
	int err;

	search->done = false;
	search->awaited = NULL;
	search->candidates = NULL;
	search->first = 0;
	search->end = search->store->rows.count;
	err = choose_candidates(search);
	if (err)
		return err;
	for (size_t i = 0; i < search->condition_count; i++)
		if (is_searchable(&search->conditions[i]))
			narrow(search, &search->conditions[i]);
	sql_search_next(search);
	return 0;
}

int sql_store_load(struct sql_store *store, struct sql_data *data)
{
	int err;

	if (store->rows.data)
		return 0;
	store->rows.data = calloc(1, store->table->data_size);
	if (!store->rows.data)
		return fail(ENOMEM, "out of memory");
	err = store->table->load(data, &store->rows);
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
	while (store->indexes) {
		struct stored_index *stored = store->indexes;

		store->indexes = stored->next;
		sql_index_free(&stored->index);
		free(stored);
	}
}
