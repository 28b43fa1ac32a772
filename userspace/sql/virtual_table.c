// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "sql/plan.h"
#include "sql/virtual_table.h"
#include "base/common.h"

/* SQLite may connect to a table many times. The store outlives that, so the rows are read once. */
struct virtual_table {
	sqlite3_vtab base;
	struct sql_store *store;
};

struct cursor {
	sqlite3_vtab_cursor base;
	struct sql_search search;
};

static struct sql_store *store_of(sqlite3_vtab *table)
{
	return container_of(table, struct virtual_table, base)->store;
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
	struct sql_store *store = context;
	struct virtual_table *table;
	int status = declare_columns(db, store->table);

	if (status != SQLITE_OK)
		return status;
	table = calloc(1, sizeof(*table));
	if (!table)
		return SQLITE_NOMEM;
	table->store = store;
	*result = &table->base;
	return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *table)
{
	free(container_of(table, struct virtual_table, base));
	return SQLITE_OK;
}

/* Planning looks at the rows, so this is where a table is loaded. */
static int best_index(sqlite3_vtab *table, sqlite3_index_info *info)
{
	struct sql_store *store = store_of(table);

	if (sql_store_load(store)) {
		sqlite3_free(table->zErrMsg);
		table->zErrMsg = sqlite3_mprintf("cannot read table %s", store->table->name);
		return SQLITE_ERROR;
	}
	return sql_plan_choose(store, info);
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **result)
{
	struct cursor *cursor = calloc(1, sizeof(*cursor));

	if (!cursor)
		return SQLITE_NOMEM;
	cursor->search.store = store_of(table);
	*result = &cursor->base;
	return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *cursor)
{
	free(container_of(cursor, struct cursor, base));
	return SQLITE_OK;
}

/* Starts a search. In a join, SQLite calls this once for each row of the outer tables. */
static int filter(sqlite3_vtab_cursor *cursor, int idx_num, const char *idx_str, int argc,
		  sqlite3_value **argv)
{
	struct sql_search *search = search_of(cursor);

	search->done = !sql_plan_request(idx_str, search->store->table, argv, &search->request);
	return !search->done && sql_search_start(search) ? SQLITE_NOMEM : SQLITE_OK;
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

static void free_store(void *store)
{
	sql_store_free(store);
	free(store);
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
	struct sql_store *store = calloc(1, sizeof(*store));
	char statement[128];
	int status;

	if (!store)
		return SQLITE_NOMEM;
	store->table = table;
	store->data = data;
	status = sqlite3_create_module_v2(db, table->name, &module, store, free_store);
	if (status != SQLITE_OK)
		return status;
	sqlite3_snprintf(sizeof(statement), statement, "CREATE VIRTUAL TABLE \"%w\" USING \"%w\"",
			 table->name, table->name);
	return sqlite3_exec(db, statement, NULL, NULL, NULL);
}
