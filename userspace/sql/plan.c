// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <string.h>

#include "sql/plan.h"
#include "base/common.h"

/* A bound that is unknown while planning is taken to keep this share of the rows. */
#define BOUND_SELECTIVITY 0.125
/* A row that stays inside the search costs this much, where one that SQLite gets costs 1. */
#define INNER_ROW_COST 0.1
/* With smaller groups, SQLite's own sorting does better, above all under a LIMIT. */
#define SMALLEST_ORDERED_GROUP 32

/* How EXPLAIN QUERY PLAN shows @op; NULL if it is left to SQLite. */
static const char *op_name(unsigned int op, enum sql_type type)
{
	switch (op) {
	case SQLITE_INDEX_CONSTRAINT_ISNULL:
		return " IS NULL";
	case SQLITE_INDEX_CONSTRAINT_ISNOTNULL:
		return " NOT NULL";
	case SQLITE_INDEX_CONSTRAINT_EQ:
		return type != SQL_REAL ? "=" : NULL;
	case SQLITE_INDEX_CONSTRAINT_NE:
		return type == SQL_TEXT ? "!=" : NULL;
	case SQLITE_INDEX_CONSTRAINT_GT:
		return type == SQL_INTEGER ? ">" : NULL;
	case SQLITE_INDEX_CONSTRAINT_GE:
		return type == SQL_INTEGER ? ">=" : NULL;
	case SQLITE_INDEX_CONSTRAINT_LT:
		return type == SQL_INTEGER ? "<" : NULL;
	case SQLITE_INDEX_CONSTRAINT_LE:
		return type == SQL_INTEGER ? "<=" : NULL;
	default:
		return NULL;
	}
}

static bool can_push_down(const struct sql_table *table, sqlite3_index_info *info, int i)
{
	const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
	sqlite3_value *constant;
	enum sql_type type;

	/* LIMIT and OFFSET have no column, and no name under any type. */
	if (!constraint->usable || constraint->iColumn < 0 ||
	    (size_t)constraint->iColumn >= table->column_count)
		return false;
	type = table->columns[constraint->iColumn].type;
	if (!op_name(constraint->op, type))
		return false;
	if (type != SQL_TEXT || constraint->op != SQLITE_INDEX_CONSTRAINT_EQ)
		return true;
	/*
	 * SQLite would split an IN into equalities, and forget the affinity of its list. It does
	 * not tell us of `(a, b) IN`, whose parts look like those of a join.
	 */
	if (sqlite3_vtab_rhs_value(info, i, &constant) != SQLITE_OK)
		return false;
	return !sqlite3_vtab_in(info, i, -1) &&
	       !sqlite3_stricmp(sqlite3_vtab_collation(info, i), "BINARY");
}

static bool add_to_key(struct sql_key *key, unsigned int column)
{
	if (memchr(key->columns, (int)column, key->count))
		return true;
	if (key->count == SQL_MAX_KEY_COLUMNS)
		return false;
	key->columns[key->count++] = column;
	return true;
}

static double group_size(const struct sql_store *store, const struct sql_key *key)
{
	return sql_index_group_size(
		&(struct sql_index){ .table = store->table, .source = &store->rows, .key = *key });
}

/* The columns with an equality, in the table's order. */
static struct sql_key key_of_equalities(const struct sql_table *table, const struct sql_plan *plan)
{
	struct sql_key key = { 0 };

	for (size_t column = 0; column < table->column_count; column++)
		for (size_t i = 0; i < plan->term_count; i++)
			if (plan->terms[i].column == column &&
			    plan->terms[i].op == SQLITE_INDEX_CONSTRAINT_EQ)
				add_to_key(&key, column);
	return key;
}

static bool has_equality_on(const struct sql_table *table, const struct sql_plan *plan,
			    enum sql_order least)
{
	for (size_t i = 0; i < plan->term_count; i++)
		if (plan->terms[i].op == SQLITE_INDEX_CONSTRAINT_EQ &&
		    table->columns[plan->terms[i].column].order >= least)
			return true;
	return false;
}

static bool scans_everything(const struct sql_table *table, const struct sql_plan *plan)
{
	for (size_t i = 0; i < plan->term_count; i++)
		if (table->columns[plan->terms[i].column].order != SQL_UNSORTED)
			return false;
	return !has_equality_on(table, plan, SQL_UNSORTED);
}

/* Whether ORDER BY names the columns of some @key, if any, and then only sorted ones. */
static bool split_order(const struct sql_table *table, const sqlite3_index_info *info,
			struct sql_key *key)
{
	bool past_key = false;

	for (int i = 0; i < info->nOrderBy; i++) {
		const struct sqlite3_index_orderby *term = &info->aOrderBy[i];
		enum sql_order order =
			term->iColumn < 0 ? SQL_KEY : table->columns[term->iColumn].order;

		if (term->desc != info->aOrderBy[0].desc)
			return false;
		if (order == SQL_KEY)
			break;
		past_key |= order == SQL_SORTED;
		if (order == SQL_UNSORTED &&
		    (past_key || table->columns[term->iColumn].type == SQL_REAL ||
		     !add_to_key(key, term->iColumn)))
			return false;
	}
	return info->nOrderBy > 0;
}

/* A full scan can follow an index instead, which is what makes GROUP BY cheap. */
static bool take_order(struct sql_plan *plan, const struct sql_store *store,
		       const sqlite3_index_info *info)
{
	struct sql_key key = { .ordered = true };

	if (!split_order(store->table, info, &key))
		return false;
	if (key.count) {
		if (!scans_everything(store->table, plan) ||
		    store->rows.count > SQL_MAX_INDEXED_ROWS ||
		    group_size(store, &key) < SMALLEST_ORDERED_GROUP)
			return false;
		plan->key = key;
	}
	plan->descending = info->aOrderBy[0].desc;
	return true;
}

static bool is_bound(unsigned int op)
{
	return op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_GE ||
	       op == SQLITE_INDEX_CONSTRAINT_LT || op == SQLITE_INDEX_CONSTRAINT_LE;
}

/* The share of the rows that lies within the bounds on sorted columns. */
static double share_within_bounds(struct sql_store *store, sqlite3_index_info *info)
{
	size_t first = 0, end = store->rows.count;
	double guess = 1;

	for (int i = 0; i < info->nConstraint; i++) {
		unsigned int op = info->aConstraint[i].op;
		const struct sql_column *column;
		sqlite3_value *bound;

		if (!info->aConstraintUsage[i].argvIndex || !is_bound(op))
			continue;
		column = &store->table->columns[info->aConstraint[i].iColumn];
		if (column->order == SQL_UNSORTED)
			continue;
		if (sqlite3_vtab_rhs_value(info, i, &bound) != SQLITE_OK)
			guess *= BOUND_SELECTIVITY;
		else if (op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_GE)
			first = MAX(first, sql_store_count_below(store, column,
								 sqlite3_value_int64(bound)));
		else
			end = MIN(end,
				  sql_store_count_below(store, column, sqlite3_value_int64(bound)));
	}
	return end > first ? guess * (double)(end - first) / (double)store->rows.count : 0;
}

static void estimate(struct sql_store *store, const struct sql_plan *plan, sqlite3_index_info *info)
{
	struct sql_key equalities = key_of_equalities(store->table, plan);
	double visited = (double)store->rows.count, search_steps = log2(visited + 1), steps = 0,
	       rows;

	if (equalities.count)
		visited = has_equality_on(store->table, plan, SQL_KEY) ?
				  1 :
				  group_size(store, &equalities);
	rows = visited *= share_within_bounds(store, info);
	for (size_t i = 0; i < plan->term_count; i++) {
		bool sorted = store->table->columns[plan->terms[i].column].order != SQL_UNSORTED;

		steps += sorted ? search_steps : 1;
		if (plan->terms[i].op != SQLITE_INDEX_CONSTRAINT_EQ &&
		    !(sorted && is_bound(plan->terms[i].op)))
			rows /= 2;
	}
	steps += plan->key.ordered ? 4 * visited : visited;
	info->estimatedRows = (sqlite3_int64)MAX(rows, 1);
	info->estimatedCost = 1 + rows + steps * INNER_ROW_COST;
	/*
	 * As the inner loop of a join, a look-up leaves its rows to be sorted after all.
	 * SQLite 3.40 does not count that where the loops are virtual tables.
	 */
	if (equalities.count && split_order(store->table, info, &(struct sql_key){ 0 }))
		info->estimatedCost += rows * log2(rows + 1) / 2;
}

static char *describe(const struct sql_table *table, const struct sql_plan *plan)
{
	sqlite3_str *text = sqlite3_str_new(NULL);

	for (size_t i = 0; i < plan->term_count; i++) {
		const struct sql_column *column = &table->columns[plan->terms[i].column];

		sqlite3_str_appendf(text, "%s%s%s", i ? "," : "", column->name,
				    op_name(plan->terms[i].op, column->type));
	}
	return sqlite3_str_finish(text);
}

void sql_plan_choose(struct sql_plan *plan, struct sql_store *store, sqlite3_index_info *info)
{
	memset(plan, 0, sizeof(*plan));
	for (int i = 0; i < info->nConstraint && plan->term_count < SQL_MAX_CONDITIONS; i++) {
		if (!can_push_down(store->table, info, i))
			continue;
		plan->terms[plan->term_count].column = info->aConstraint[i].iColumn;
		plan->terms[plan->term_count].op = info->aConstraint[i].op;
		info->aConstraintUsage[i].argvIndex = ++plan->term_count;
	}
	if (!has_equality_on(store->table, plan, SQL_SORTED) &&
	    store->rows.count <= SQL_MAX_INDEXED_ROWS)
		plan->key = key_of_equalities(store->table, plan);
	info->orderByConsumed = take_order(plan, store, info);
	estimate(store, plan, info);
	info->idxStr = describe(store->table, plan);
	info->needToFreeIdxStr = true;
}
