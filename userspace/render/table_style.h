/* SPDX-License-Identifier: GPL-2.0-only */
/* What each table format puts around cells, and how arbitrary bytes stay text in it. */
#pragma once

#include "render/table.h"

struct row_markup {
	const char *start, *between, *end;
};

struct table_style {
	bool padded;
	bool keyed; /* each cell has its column's name, and there is no header */
	const char *tabular; /* if not NULL, this and a letter for each column come first */
	struct row_markup first_row, other_rows;
	const char *closing;
	const char *no_rows; /* where there is no header either */
	const char *null, *no, *yes;
};

extern const struct table_style table_styles[]; /* by format */

/* Whether @bytes need no more than JSON's quotation marks. Most names are like that. */
bool table_is_plain(enum table_format format, const char *bytes, size_t length);

/* A new string; NULL if memory is short. */
char *table_quote(enum table_format format, const char *bytes, size_t length);
