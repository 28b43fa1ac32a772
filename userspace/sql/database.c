// SPDX-License-Identifier: GPL-2.0-only
#include "sql/database.h"
#include "sql/functions.h"
#include "sql/virtual_table.h"
#include "base/message.h"

const struct sql_table *const database_tables[] = {
	&sql_records_table,	    &sql_samples_table,
	&sql_messages_table,	    &sql_sched_table,
	&sql_thread_table,	    &sql_jobs_table,
	&sql_unfinished_jobs_table, &sql_streams_table,
	&sql_counters_table,	    NULL,
};

/* SQLite asks about a query's columns before it plans any table, and so before one is loaded. */
static int notice_table(void *context, int action, const char *name, const char *column,
			const char *schema, const char *view)
{
	struct sql_data *data = context;

	for (size_t i = 0; action == SQLITE_READ && database_tables[i]; i++)
		if (!sqlite3_stricmp(name, database_tables[i]->name))
			data->wanted_parts |= database_tables[i]->schedule_parts;
	return SQLITE_OK;
}

int database_open(struct database *database, const struct runs *runs,
		  const struct sample_options *options)
{
	const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
	int status;

	*database = (struct database){ .data = { .runs = runs, .options = options } };
	/* Counting memory takes a lock for every allocation. */
	sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
	status = sqlite3_open_v2(":memory:", &database->db, flags, NULL);
	if (status == SQLITE_OK)
		status = sql_add_functions(database->db);
	for (size_t i = 0; status == SQLITE_OK && database_tables[i]; i++)
		status = sql_add_table(database->db, database_tables[i], &database->data);
	if (status == SQLITE_OK)
		status = sqlite3_set_authorizer(database->db, notice_table, &database->data);
	return status == SQLITE_OK ? 0 : fail(EIO, "SQLite: %s", sqlite3_errstr(status));
}

void database_close(struct database *database)
{
	sqlite3_close(database->db);
	sql_data_free(&database->data);
}
