/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How to define a table: list its columns, and say how to load its rows. Searching, ordering and
 * estimates then work alike for all tables. A table has at most 64 columns, and its rows do not
 * change once they are loaded.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum sql_type {
	SQL_NULL,
	SQL_INTEGER,
	SQL_REAL,
	SQL_TEXT,
};

struct sql_value {
	enum sql_type type;
	union {
		int64_t integer;
		double real;
		const char *text; /* It is never empty, and lives as long as the table. */
	};
};

enum sql_order {
	SQL_UNSORTED,
	SQL_SORTED, /* The integers never fall from row to row, and NULLs come first. */
	SQL_KEY, /* The integers rise from each row to the next. */
};

struct sql_column {
	const char *name;
	enum sql_type type;
	enum sql_order order;
	/* @data is what the table's load() left in its rows. */
	struct sql_value (*read)(const void *data, size_t row);
};

struct sql_rows {
	void *data;
	size_t count;
	/* A table may name the array that holds its rows, so that a search can fetch ahead. */
	const void *items;
	size_t item_size;
	bool on_disk; /* Reading them out of order is then slow. */
};

#define SQL_ROWS_ARE(rows, array)                                                     \
	((rows)->items = (array)->items, (rows)->item_size = sizeof(*(array)->items), \
	 (rows)->count = (array)->count)

struct sql_data;

struct sql_table {
	const char *name;
	const struct sql_column *columns;
	size_t column_count;
	unsigned int schedule_parts; /* lets one pass serve all the tables of a query */
	size_t data_size;
	/* Fills in the zeroed rows->data when a query first names the table. Reports failures. */
	int (*load)(struct sql_data *data, struct sql_rows *rows);
	void (*unload)(void *data); /* This is optional. It also follows a failed load. */
};

/*
 * A table lists its columns once, in a macro that calls X(table, name, type, order, value) for
 * each. The value is an expression of `row`, the number of the row, and of what the table's macro
 * TABLE_ROW declares from that and `data` with SQL_LET.
 */
#define SQL_LET __attribute__((unused)) const
#define SQL_DEFINE_READER(table, name, type, order, ...)                            \
	static struct sql_value read_##table##_##name(const void *data, size_t row) \
	{                                                                           \
		table##_ROW;                                                        \
		return __VA_ARGS__;                                                 \
	}
#define SQL_DEFINE_COLUMN(table, name, type, order, ...) \
	{ #name, SQL_##type, SQL_##order, read_##table##_##name },

#define SQL_TABLE(id, table, ...)                                                            \
	table##_COLUMNS(SQL_DEFINE_READER,                                                   \
			table) static const struct sql_column id##_columns[] = {             \
		table##_COLUMNS(SQL_DEFINE_COLUMN, table)                                    \
	};                                                                                   \
	const struct sql_table sql_##id##_table = { .name = #id,                             \
						    .columns = id##_columns,                 \
						    .column_count = sizeof(id##_columns) /   \
								    sizeof(id##_columns[0]), \
						    __VA_ARGS__ }

static inline struct sql_value sql_integer_if(bool known, int64_t integer)
{
	return (struct sql_value){ known ? SQL_INTEGER : SQL_NULL, .integer = integer };
}

static inline struct sql_value sql_integer(int64_t integer)
{
	return sql_integer_if(true, integer);
}

static inline struct sql_value sql_real(double real)
{
	return (struct sql_value){ SQL_REAL, .real = real };
}

/* A missing or empty @text is NULL. */
static inline struct sql_value sql_text(const char *text)
{
	return (struct sql_value){ text && *text ? SQL_TEXT : SQL_NULL, .text = text };
}
