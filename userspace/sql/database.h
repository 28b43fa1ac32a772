/* SPDX-License-Identifier: GPL-2.0-only */
/* An SQLite database whose tables are read from the inputs when a query first names them. */
#pragma once

#include <sqlite3.h>

#include "sql/data.h"

struct database {
	sqlite3 *db;
	struct sql_data data;
};

/* Up to a NULL. */
extern const struct sql_table *const database_tables[];

/* Reports its failures. Close the database either way, and before the inputs. */
int database_open(struct database *database, const struct runs *runs,
		  const struct sample_options *options);
void database_close(struct database *database);
