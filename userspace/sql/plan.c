// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <string.h>

#include "sql/plan.h"
#include "base/common.h"

/* A look-up between a lower and an upper bound that come from a join is taken to find this many. */
#define WINDOW_ROWS 4
/* A step of a binary search costs this much, where a row that SQLite gets costs 1. */
#define STEP_COST 0.1
/* With smaller groups, SQLite's own sorting beats an index, above all under a LIMIT. */
#define SMALLEST_ORDERED_GROUP 32

/* Which sides of a column an operator limits. An equality limits both. */
enum sides {
	LOWER = 1,
	UPPER = 2,
	BOTH = LOWER | UPPER
};

static const struct operation {
	const char *name;
	enum sides sides;
	unsigned char code;
	bool matches_null;
} operations[] = {
	{ "=", BOTH, SQLITE_INDEX_CONSTRAINT_EQ, false },
	{ " IS", BOTH, SQLITE_INDEX_CONSTRAINT_IS, true },
	{ " IS NULL", BOTH, SQLITE_INDEX_CONSTRAINT_ISNULL, true },
	{ ">", LOWER, SQLITE_INDEX_CONSTRAINT_GT, false },
	{ ">=", LOWER, SQLITE_INDEX_CONSTRAINT_GE, false },
	{ "<", UPPER, SQLITE_INDEX_CONSTRAINT_LT, false },
	{ "<=", UPPER, SQLITE_INDEX_CONSTRAINT_LE, false },
};

/* A constraint that the plan has taken. Its other side will be an argument of xFilter. */
struct term {
	uint8_t column;
	const struct operation *operation;
};

/* SQLite keeps this as idxStr, and shows the string at its start in EXPLAIN QUERY PLAN. */
struct plan {
	char description[128];
	struct term terms[SQL_MAX_CONDITIONS];
	size_t term_count;
	struct sql_key order;
	bool descending;
};

/*
 * Text is searched by its bytes, so the collation must be BINARY. An `=` must also have a literal
 * on its other side, or it might stand for a value of an IN list. SQLite compares such a value
 * without the list's collation and affinity, and so would lose rows whatever the search returned.
 * sqlite3_vtab_in() is no help: it denies the parts of `(a, b) IN (...)`, which look exactly like
 * the equalities of a join. An IS never comes from an IN.
 */
static bool can_search_text(sqlite3_index_info *info, int i)
{
	sqlite3_value *literal;

	return !sqlite3_stricmp(sqlite3_vtab_collation(info, i), "BINARY") &&
	       (info->aConstraint[i].op != SQLITE_INDEX_CONSTRAINT_EQ ||
		sqlite3_vtab_rhs_value(info, i, &literal) == SQLITE_OK);
}

/* Returns NULL if constraint @i is left to SQLite. */
static const struct operation *operation_of(const struct sql_table *table, sqlite3_index_info *info,
					    int i)
{
	const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];

	for (size_t n = 0; n < ARRAY_SIZE(operations); n++) {
		enum sql_type type;

		if (operations[n].code != constraint->op || !constraint->usable ||
		    constraint->iColumn < 0)
			continue;
		type = table->columns[constraint->iColumn].type;
		if (type == SQL_INTEGER ||
		    (type == SQL_TEXT && operations[n].sides == BOTH && can_search_text(info, i)))
			return &operations[n];
	}
	return NULL;
}

/* An integer with no other one between itself and @value. Text and blobs sort after all numbers. */
static int64_t nearby_integer(sqlite3_value *value)
{
	int type = sqlite3_value_numeric_type(value);

	/* SQLite rounds a real number towards zero, and clamps it to 64 bits. */
	return type == SQLITE_INTEGER || type == SQLITE_FLOAT ? sqlite3_value_int64(value) :
								INT64_MAX;
}

static struct sql_condition integer_condition(const struct sql_table *table,
					      const struct term *term, int64_t integer)
{
	const enum sides sides = term->operation->sides;
	const bool sorted = table->columns[term->column].order != SQL_UNSORTED;

	return (struct sql_condition){
		.column = term->column,
		.test = sides == BOTH && !sorted ? SQL_EQUALS : SQL_WITHIN,
		.value = sql_integer(integer),
		.range = { sides & LOWER ? integer : INT64_MIN,
			   sides & UPPER ? integer : INT64_MAX },
	};
}

bool sql_plan_request(const char *idx_str, const struct sql_table *table, sqlite3_value **arguments,
		      struct sql_request *request)
{
	const struct plan *plan = (const void *)idx_str;
	struct sql_condition *next = request->conditions;

	for (size_t i = 0; i < plan->term_count; i++) {
		const struct term *term = &plan->terms[i];
		int type = term->operation->code == SQLITE_INDEX_CONSTRAINT_ISNULL ?
				   SQLITE_NULL :
				   sqlite3_value_type(arguments[i]);

		if (type == SQLITE_NULL && !term->operation->matches_null)
			return false;
		/* Text and a number get no condition: only SQLite knows the number's affinity. */
		if (type == SQLITE_NULL)
			*next++ = (struct sql_condition){ term->column, SQL_EQUALS,
							  .value = sql_text(NULL) };
		else if (table->columns[term->column].type == SQL_INTEGER)
			*next++ = integer_condition(table, term, nearby_integer(arguments[i]));
		else if (type == SQLITE_TEXT)
			*next++ = (struct sql_condition){
				term->column, SQL_EQUALS,
				.value = sql_text((const char *)sqlite3_value_text(arguments[i]))
			};
	}
	request->condition_count = next - request->conditions;
	request->order = plan->order;
	request->descending = plan->descending;
	return true;
}

/*
 * Whether ORDER BY names some unsorted columns and then only sorted ones, all in one direction. An
 * index on the former, which go into @key, gives that order. Without any, the table itself does.
 */
static bool split_order(const struct sql_table *table, const sqlite3_index_info *info,
			struct sql_key *key)
{
	bool past_key = false;

	*key = (struct sql_key){ .groups_sorted = true };
	for (int i = 0; i < info->nOrderBy; i++) {
		const int column = info->aOrderBy[i].iColumn;

		if (info->aOrderBy[i].desc != info->aOrderBy[0].desc)
			return false;
		/* The rowid and a key leave no ties for later columns to break. */
		if (column < 0 || table->columns[column].order == SQL_KEY)
			break;
		if (table->columns[column].order == SQL_SORTED)
			past_key = true;
		else if (past_key || table->columns[column].type == SQL_REAL ||
			 key->count == SQL_MAX_KEY_COLUMNS)
			return false;
		else
			key->columns[key->count++] = column;
	}
	return info->nOrderBy > 0;
}

static double group_size(const struct sql_store *store, struct sql_key key)
{
	return sql_index_group_size(&(struct sql_index){ store->table, &store->rows, .key = key });
}

/* Guesses how many rows one search will find. */
static double estimate_rows(const struct sql_store *store, const struct plan *plan,
			    sqlite3_index_info *info)
{
	struct sql_candidates within_literals = { .end = store->rows.count };
	struct sql_request equalities = { 0 };
	unsigned int unknown_sides = 0;
	double rows = (double)store->rows.count, share = 1;

	for (int i = 0; i < info->nConstraint; i++) {
		const int argument = info->aConstraintUsage[i].argvIndex;
		const struct term *term = argument ? &plan->terms[argument - 1] : NULL;
		struct sql_condition bound;
		sqlite3_value *literal;

		if (!term)
			continue;
		if (term->operation->sides == BOTH) {
			if (store->table->columns[term->column].order == SQL_KEY)
				return 1;
			equalities.conditions[equalities.condition_count++] =
				(struct sql_condition){ term->column, .test = SQL_EQUALS };
		} else if (sqlite3_vtab_rhs_value(info, i, &literal) != SQLITE_OK) {
			unknown_sides |= term->operation->sides;
		} else if (store->table->columns[term->column].order == SQL_UNSORTED) {
			share /= 2;
		} else {
			bound = integer_condition(store->table, term, sqlite3_value_int64(literal));
			sql_store_narrow(store, &bound, &within_literals);
		}
	}
	share *= (double)(within_literals.end - within_literals.first) / MAX(rows, 1);
	if (equalities.condition_count)
		rows = group_size(store, sql_request_equalities(&equalities));
	/*
	 * One unknown bound keeps half of the rows, which makes a join quadratic. Two make a
	 * window, as in `ts BETWEEN x AND y` or `ts <= x AND ts_end > x`. The gap between the two
	 * guesses is what leads SQLite to the order of tables that gives the inner one both bounds.
	 */
	if (unknown_sides == BOTH)
		return MIN(rows * share / 2, WINDOW_ROWS);
	return rows * share / (unknown_sides ? 2 : 1);
}

int sql_plan_choose(const struct sql_store *store, sqlite3_index_info *info)
{
	struct plan *plan = sqlite3_malloc(sizeof(*plan));
	bool has_equality = false, has_binary_search = false;
	double rows;
	struct sql_key order;

	if (!plan)
		return SQLITE_NOMEM;
	*plan = (struct plan){ 0 };
	info->idxStr = plan->description;
	info->needToFreeIdxStr = true;
	for (int i = 0; i < info->nConstraint && plan->term_count < SQL_MAX_CONDITIONS; i++) {
		const struct term term = { info->aConstraint[i].iColumn,
					   operation_of(store->table, info, i) };
		const size_t length = strlen(plan->description);
		const struct sql_column *column;

		if (!term.operation)
			continue;
		column = &store->table->columns[term.column];
		plan->terms[plan->term_count++] = term;
		info->aConstraintUsage[i].argvIndex = (int)plan->term_count;
		sqlite3_snprintf((int)(sizeof(plan->description) - length),
				 plan->description + length, "%s%s%s", length ? "," : "",
				 column->name, term.operation->name);
		has_binary_search |= column->order != SQL_UNSORTED;
		has_equality |= term.operation->sides == BOTH;
	}

	rows = MAX(estimate_rows(store, plan, info), 1);
	info->estimatedRows = (sqlite3_int64)rows;
	info->estimatedCost = 1 + rows + log2((double)store->rows.count + 1) * STEP_COST;
	if (!split_order(store->table, info, &order))
		return SQLITE_OK;
	/*
	 * As the inner loop of a join, a look-up leaves its rows to be sorted after all.
	 * SQLite 3.40 does not count that where the loops are virtual tables.
	 */
	if (has_equality)
		info->estimatedCost += rows * log2(rows + 1) / 2;
	/*
	 * Only a full scan can follow an index for its order. That is what makes GROUP BY cheap.
	 * Rows that are too many for memory are left to SQLite, which sorts them on disk.
	 */
	if (order.count && (has_equality || has_binary_search || store->rows.on_disk ||
			    store->rows.count > SQL_MAX_INDEXED_ROWS ||
			    group_size(store, order) < SMALLEST_ORDERED_GROUP))
		return SQLITE_OK;
	/* SQLite takes this back if it splits an IN into several searches. */
	info->orderByConsumed = true;
	plan->order = order;
	plan->descending = info->aOrderBy[0].desc;
	return SQLITE_OK;
}
