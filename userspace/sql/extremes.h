/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Lets a search skip the rows whose value in an unsorted column is too small or too large, such as
 * all the slices that ended before some time.
 *
 * It is a binary tree over a list of rows, in which each node knows the least and the greatest
 * value below it. Skipping to the next row that passes a one-sided bound takes logarithmic time.
 * Unlike with a running maximum, that still holds when one early row has a very large value.
 */
#pragma once

#include "sql/table.h"

/* The integers from low to high, both included. */
struct sql_range {
	int64_t low, high;
};

/* A stretch of a list of rows. It is used up from one side. */
struct sql_candidates {
	const uint32_t *list; /* NULL stands for all the rows in the table's order. */
	size_t first, end; /* These are positions in the list. */
};

static inline size_t sql_candidate(const struct sql_candidates *candidates, size_t position)
{
	return candidates->list ? candidates->list[position] : position;
}

struct sql_extremes;

/* Covers the whole of @list. The caller frees the result. Returns NULL if memory runs out. */
struct sql_extremes *sql_extremes_build(const struct sql_rows *rows, const uint32_t *list,
					const struct sql_column *column);

/* Drops candidates from the front, or from the back, but none that has a value in @wanted. */
void sql_extremes_skip(const struct sql_extremes *tree, struct sql_range wanted,
		       struct sql_candidates *candidates, bool from_back);
