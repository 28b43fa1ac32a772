/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A table as ft-compute-stats lays it out: CSV, aligned to the right, with its header as a comment.
 */
#pragma once

#include <stdbool.h>

#include "base/array.h"

struct grid_column {
	ARRAY_OF(char *) cells; /* the first is its header */
	int width;
};

struct grid {
	struct grid_column *columns;
	size_t column_count;
	bool failed; /* memory ran out, which grid_finish() reports */
};

/* Reports its failure. After success, grid_finish() follows. */
int grid_begin(struct grid *grid, size_t column_count);

/* Adds a cell at the foot of a column. */
__attribute__((format(printf, 3, 4))) void grid_add(struct grid *grid, size_t column,
						    const char *format, ...);

/* Prints it unless @err is set, with blanks below the shorter columns, and frees it. */
int grid_finish(struct grid *grid, int err);
