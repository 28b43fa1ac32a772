/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PREEN_SQL_FUNCTIONS_H
#define PREEN_SQL_FUNCTIONS_H

#include <sqlite3.h>

/* percentile(), median() and the MATCH operator. Returns an SQLite status. */
int sql_add_functions(sqlite3 *db);

#endif
