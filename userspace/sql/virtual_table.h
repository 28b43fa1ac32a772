/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Presents a struct sql_table to SQLite as a read-only virtual table. Any query gives the rows that
 * it would give on an ordinary table. The table is loaded once, when a query first names it.
 */
#pragma once

#include <sqlite3.h>

#include "sql/table.h"

/* Makes @table known to @db, to be loaded from @data. Returns an SQLite status. */
int sql_add_table(sqlite3 *db, const struct sql_table *table, struct sql_data *data);
