/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PREEN_SQL_VIRTUAL_TABLE_H
#define PREEN_SQL_VIRTUAL_TABLE_H

#include <sqlite3.h>

#include "sql/table.h"

/* Makes @table known to @db, to be loaded from @data. Returns an SQLite status. */
int sql_add_table(sqlite3 *db, const struct sql_table *table, struct sql_data *data);

#endif
