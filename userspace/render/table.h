/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The one writer of tables. It streams, in bounded memory, and any bytes in a cell stay text in
 * every format.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum table_format {
	TABLE_ALIGNED,
	TABLE_CSV,
	TABLE_JSON,
	TABLE_LATEX,
	TABLE_SCHEDCAT, /* written as CSV; the caller chooses schedcat's columns */
	TABLE_HTML,
};

struct table_column {
	const char *name;
	/* Of reals in the aligned and LaTeX formats; 0 for as many as the value needs. */
	unsigned int decimals;
};

struct table;

/* NULL, reported, if memory is short. There is at least one column. */
struct table *table_begin(FILE *out, enum table_format format, const struct table_column *columns,
			  size_t count);

/* Each fills the next cell. A row ends with its last column. */
void table_null(struct table *table);
void table_nulls(struct table *table, size_t count); /* that many, all in one row */
void table_blank(struct table *table); /* null, but people see nothing rather than a dash */
void table_uint(struct table *table, uint64_t value);
void table_int(struct table *table, int64_t value);
void table_real(struct table *table, double value); /* null unless finite */
void table_bool(struct table *table, bool value);
void table_text(struct table *table, const char *text); /* any bytes; NULL is null */
void table_bytes(struct table *table, const char *bytes, size_t length);

static inline void table_int_if(struct table *table, bool known, int64_t value)
{
	if (known)
		table_int(table, value);
	else
		table_null(table);
}

/*
 * For cells that recur in millions of rows. table_recall() repeats the cells that were filled
 * between its last failure and table_remember(), or fails. A memo starts zeroed, serves one place
 * in the rows of one table, and ends with its row at the latest.
 */
struct table_memo {
	char bytes[84];
	uint32_t length;
	uint32_t next_column;
	uint32_t layout; /* of the table when it was remembered; 0 if it is empty */
	uint64_t value, kind; /* what the cells stand for, as given to table_memo_for() */
};

bool table_recall(struct table *table, const struct table_memo *memo);
void table_remember(struct table *table, struct table_memo *memo);

/* Lets values share a memo, as in a hash table: returns @memo, emptied if it held another. */
static inline struct table_memo *table_memo_for(struct table_memo *memo, uint64_t value,
						uint64_t kind)
{
	if (memo->value != value || memo->kind != kind)
		memo->layout = 0;
	memo->value = value;
	memo->kind = kind;
	return memo;
}

/* Non-zero once a write has failed, so that a long loop can stop. */
int table_error(const struct table *table);

/* Writes what is left and frees the table. Returns the first failure, which was reported. */
int table_end(struct table *table);
