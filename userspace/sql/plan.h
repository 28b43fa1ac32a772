/* SPDX-License-Identifier: GPL-2.0-only */
/* Choosing how a query reads a table, and what that will cost. */
#ifndef PREEN_SQL_PLAN_H
#define PREEN_SQL_PLAN_H

#include <sqlite3.h>

#include "sql/search.h"

/* All bytes that are not used are 0. */
struct sql_plan {
	struct {
		uint8_t column;
		uint8_t op; /* SQLITE_INDEX_CONSTRAINT_* */
	} terms[SQL_MAX_CONDITIONS]; /* one for each argument of xFilter */
	uint8_t term_count;
	bool descending;
	struct sql_key key;
};

/* Fills in @plan, and all outputs of @info but idxNum. The store is loaded. */
void sql_plan_choose(struct sql_plan *plan, struct sql_store *store, sqlite3_index_info *info);

#endif
