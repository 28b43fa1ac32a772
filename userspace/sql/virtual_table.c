// SPDX-License-Identifier: GPL-2.0-only
/*
 * SQLite's side of every table. No constraint is marked `omit`: SQLite checks each row that it
 * gets by its own rules of affinity and collation, so a search need only never lose a row.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sql/data.h"
#include "sql/plan.h"
#include "sql/virtual_table.h"
#include "base/array.h"
#include "base/common.h"

/* Lives as long as its module, however often SQLite connects to it. */
struct source {
	struct sql_store store;
	struct sql_data *data;
	ARRAY_OF(struct sql_plan) plans; /* indexed by idxNum */
};

struct virtual_table {
	sqlite3_vtab base;
	struct source *source;
};

struct cursor {
	sqlite3_vtab_cursor base;
	struct sql_search search;
	sqlite3_value *copies[SQL_MAX_CONDITIONS]; /* an argument dies when filter() returns */
};

static struct source *source_of(sqlite3_vtab *table)
{
	return container_of(table, struct virtual_table, base)->source;
}

static struct sql_search *search_of(sqlite3_vtab_cursor *cursor)
{
	return &container_of(cursor, struct cursor, base)->search;
}

static int declare_columns(sqlite3 *db, const struct sql_table *table)
{
	static const char *const types[] = { "", "INTEGER", "REAL", "TEXT" };
	sqlite3_str *builder = sqlite3_str_new(db);
	char *text;
	int status;

	for (size_t i = 0; i < table->column_count; i++)
		sqlite3_str_appendf(builder, "%s\"%w\" %s", i ? ", " : "CREATE TABLE x(",
				    table->columns[i].name, types[table->columns[i].type]);
	sqlite3_str_appendall(builder, ")");
	text = sqlite3_str_finish(builder);
	status = text ? sqlite3_declare_vtab(db, text) : SQLITE_NOMEM;
	sqlite3_free(text);
	return status;
}

static int connect_table(sqlite3 *db, void *context, int argc, const char *const *argv,
			 sqlite3_vtab **result, char **error)
{
	struct source *source = context;
	struct virtual_table *table;
	int status = declare_columns(db, source->store.table);

	if (status != SQLITE_OK)
		return status;
	table = calloc(1, sizeof(*table));
	if (!table)
		return SQLITE_NOMEM;
	table->source = source;
	*result = &table->base;
	return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *table)
{
	free(container_of(table, struct virtual_table, base));
	return SQLITE_OK;
}

static int load(sqlite3_vtab *table)
{
	struct source *source = source_of(table);

	if (sql_store_load(&source->store, source->data)) {
		sqlite3_free(table->zErrMsg);
		table->zErrMsg = sqlite3_mprintf("cannot read table %s", source->store.table->name);
		return SQLITE_ERROR;
	}
	return SQLITE_OK;
}

static int remember_plan(struct source *source, const struct sql_plan *plan, int *number)
{
	for (*number = 0; (size_t)*number < source->plans.count; ++*number)
		if (!memcmp(&source->plans.items[*number], plan, sizeof(*plan)))
			return SQLITE_OK;
	return array_add(&source->plans, *plan) ? SQLITE_NOMEM : SQLITE_OK;
}

static int best_index(sqlite3_vtab *base, sqlite3_index_info *info)
{
	struct source *source = source_of(base);
	struct sql_plan plan;
	int status = load(base);

	if (status != SQLITE_OK)
		return status;
	sql_plan_choose(&plan, &source->store, info);
	return remember_plan(source, &plan, &info->idxNum);
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **result)
{
	struct cursor *cursor = calloc(1, sizeof(*cursor));

	if (!cursor)
		return SQLITE_NOMEM;
	cursor->search.store = &source_of(table)->store;
	*result = &cursor->base;
	return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
	struct cursor *cursor = container_of(base, struct cursor, base);

	for (size_t i = 0; i < SQL_MAX_CONDITIONS; i++)
		sqlite3_value_free(cursor->copies[i]);
	free(cursor);
	return SQLITE_OK;
}

static int64_t saturate(double real)
{
	if (real >= 0x1p63)
		return INT64_MAX;
	return real > -0x1p63 ? (int64_t)real : INT64_MIN;
}

/* A range of integers that holds all those which satisfy `op value`. */
static void compare_integers(struct sql_condition *condition, unsigned int op, sqlite3_value *value)
{
	int type = sqlite3_value_numeric_type(value);
	int64_t below = INT64_MAX, above = INT64_MAX; /* text and blobs sort after all numbers */

	if (type == SQLITE_INTEGER) {
		below = above = sqlite3_value_int64(value);
	} else if (type == SQLITE_FLOAT) {
		below = saturate(floor(sqlite3_value_double(value)));
		above = saturate(ceil(sqlite3_value_double(value)));
	}
	condition->test = op == SQLITE_INDEX_CONSTRAINT_EQ ? SQL_TEST_EQUAL : SQL_TEST_RANGE;
	condition->low = op == SQLITE_INDEX_CONSTRAINT_LT || op == SQLITE_INDEX_CONSTRAINT_LE ?
				 INT64_MIN :
				 above;
	condition->high = op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_GE ?
				  INT64_MAX :
				  below;
}

/* How text compares with a number depends on the number's affinity, which only SQLite knows. */
static void compare_text(struct sql_condition *condition, unsigned int op, sqlite3_value *value)
{
	const char *text = sqlite3_value_type(value) == SQLITE_TEXT ?
				   (const char *)sqlite3_value_text(value) :
				   NULL;

	if (!text || strlen(text) != (size_t)sqlite3_value_bytes(value))
		return;
	condition->test = op == SQLITE_INDEX_CONSTRAINT_EQ ? SQL_TEST_EQUAL : SQL_TEST_OTHER_TEXT;
	condition->text = text;
}

static int filter(sqlite3_vtab_cursor *base, int plan_number, const char *description, int argc,
		  sqlite3_value **argv)
{
	struct cursor *cursor = container_of(base, struct cursor, base);
	const struct sql_plan *plan = &source_of(base->pVtab)->plans.items[plan_number];
	struct sql_search *search = &cursor->search;

	search->done = true;
	search->descending = plan->descending;
	search->key = plan->key;
	search->condition_count = argc;
	for (int i = 0; i < argc; i++) {
		const struct sql_column *column =
			&search->store->table->columns[plan->terms[i].column];
		struct sql_condition *condition = &search->conditions[i];
		unsigned int op = plan->terms[i].op;
		sqlite3_value *value = argv[i];

		*condition = (struct sql_condition){ .column = column, .test = SQL_TEST_NOT_NULL };
		if (op == SQLITE_INDEX_CONSTRAINT_ISNULL)
			condition->test = SQL_TEST_NULL;
		if (op == SQLITE_INDEX_CONSTRAINT_ISNULL || op == SQLITE_INDEX_CONSTRAINT_ISNOTNULL)
			continue;
		if (sqlite3_value_type(value) == SQLITE_NULL)
			return SQLITE_OK;
		if (sqlite3_value_type(value) == SQLITE_TEXT) {
			sqlite3_value_free(cursor->copies[i]);
			value = cursor->copies[i] = sqlite3_value_dup(value);
			if (!value)
				return SQLITE_NOMEM;
		}
		(column->type == SQL_TEXT ? compare_text : compare_integers)(condition, op, value);
	}
	return sql_search_start(search) ? SQLITE_NOMEM : SQLITE_OK;
}

static int next_row(sqlite3_vtab_cursor *cursor)
{
	sql_search_next(search_of(cursor));
	return SQLITE_OK;
}

static int at_end(sqlite3_vtab_cursor *cursor)
{
	return search_of(cursor)->done;
}

static int read_column(sqlite3_vtab_cursor *cursor, sqlite3_context *context, int column)
{
	const struct sql_search *search = search_of(cursor);
	struct sql_value value =
		search->store->table->columns[column].read(search->store->rows.data, search->row);

	if (value.type == SQL_INTEGER)
		sqlite3_result_int64(context, value.integer);
	else if (value.type == SQL_REAL)
		sqlite3_result_double(context, value.real);
	else if (value.type == SQL_TEXT)
		sqlite3_result_text(context, value.text, -1, SQLITE_STATIC);
	return SQLITE_OK;
}

static int read_rowid(sqlite3_vtab_cursor *cursor, sqlite3_int64 *rowid)
{
	*rowid = (sqlite3_int64)search_of(cursor)->row;
	return SQLITE_OK;
}

static void free_source(void *context)
{
	struct source *source = context;

	sql_store_free(&source->store);
	free(source->plans.items);
	free(source);
}

int sql_add_table(sqlite3 *db, const struct sql_table *table, struct sql_data *data)
{
	static const sqlite3_module module = {
		.xCreate = connect_table,
		.xConnect = connect_table,
		.xBestIndex = best_index,
		.xDisconnect = disconnect_table,
		.xDestroy = disconnect_table,
		.xOpen = open_cursor,
		.xClose = close_cursor,
		.xFilter = filter,
		.xNext = next_row,
		.xEof = at_end,
		.xColumn = read_column,
		.xRowid = read_rowid,
	};
	struct source *source = calloc(1, sizeof(*source));
	char statement[128];
	int status;

	if (!source)
		return SQLITE_NOMEM;
	source->store.table = table;
	source->data = data;
	status = sqlite3_create_module_v2(db, table->name, &module, source, free_source);
	if (status != SQLITE_OK)
		return status;
	sqlite3_snprintf(sizeof(statement), statement, "CREATE VIRTUAL TABLE \"%w\" USING \"%w\"",
			 table->name, table->name);
	return sqlite3_exec(db, statement, NULL, NULL, NULL);
}
