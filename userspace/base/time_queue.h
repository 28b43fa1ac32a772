/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Rows that each begin with an int64_t time go in in any order, and come out by time, with ties as
 * they were added. Memory is bounded: the rest wait in a temporary file. These report failures.
 */
#pragma once

#include "base/spill.h"

/* The caller sets the first three members, and zeroes the others. */
struct time_queue {
	size_t row_size;
	size_t held_rows; /* the most that stay in memory */
	bool keeps_order; /* rows then leave as they came */

	ARRAY_OF(char) held;
	size_t taken; /* bytes of those that are held */
	struct spill_file file;
	spill_pieces pieces;
	int64_t spilled_until; /* the time of the last row in the file */
	struct spill_reader reader;
};

int time_queue_add_many(struct time_queue *queue, const void *rows, size_t count);

static inline int time_queue_add(struct time_queue *queue, const void *row)
{
	return time_queue_add_many(queue, row, 1);
}

/* Ends the adding. */
int time_queue_sort(struct time_queue *queue);
/* The next row, which lasts until the next call; NULL at the end or after a failure. */
const void *time_queue_next(struct time_queue *queue);
/* These return the failure that ended time_queue_next() early, if one did. */
int time_queue_rewind(struct time_queue *queue); /* the rows will come again */
int time_queue_close(struct time_queue *queue);
