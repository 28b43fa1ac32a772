/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Turns the constraints and the order that SQLite offers into a request for a search, and tells
 * SQLite what that will cost.
 *
 * A request never loses a row that the constraints admit, but it may find more. That is enough,
 * because no constraint is marked `omit`: SQLite checks every row again, by its own rules of
 * affinity and collation. For the same reason, LIMIT and OFFSET are left to SQLite.
 */
#pragma once

#include <sqlite3.h>

#include "sql/search.h"

/* Does the work of xBestIndex for a loaded @store. Returns an SQLite status. */
int sql_plan_choose(const struct sql_store *store, sqlite3_index_info *info);

/*
 * Fills in @request from the @idx_str and @arguments of xFilter. It points into those arguments
 * that are text, and may convert them. Returns false if no row can match.
 */
bool sql_plan_request(const char *idx_str, const struct sql_table *table, sqlite3_value **arguments,
		      struct sql_request *request);
