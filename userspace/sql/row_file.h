/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The rows of a table that may be too large for memory. Each begins with an int64_t time. They are
 * added in any order, and then read by their number in time order. A small table stays in memory;
 * a large one lies in a temporary file, behind a cache. Either takes about 40 MiB at most.
 */
#pragma once

#include "base/time_queue.h"

struct sql_row_file {
	struct time_queue queue;
	size_t count;
	char *cache; /* slots for blocks of rows; NULL if all rows are in memory */
	size_t *cached; /* for each slot, the number of its block plus 1 */
	int *err;
};

/* A row that cannot be read is all zeros, and the failure, reported, goes to @err. */
void sql_row_file_init(struct sql_row_file *file, size_t row_size, int *err);
void sql_row_file_free(struct sql_row_file *file);

/* These report their failures. The second ends the adding. */
int sql_row_file_add(struct sql_row_file *file, const void *row);
int sql_row_file_sort(struct sql_row_file *file);

/* The row lasts until the next call. */
const void *sql_row_file_get(const struct sql_row_file *file, size_t row);
