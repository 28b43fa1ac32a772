/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What preen adds to SQL: percentile() and median(), which are exact and interpolate as `preen
 * stats` does, and the MATCH operator for the flags of a task's state.
 */
#pragma once

#include <sqlite3.h>

/* Returns an SQLite status. */
int sql_add_functions(sqlite3 *db);
