/* SPDX-License-Identifier: GPL-2.0-only */
/* time_sort() for more rows than memory should hold: the rest wait in a temporary file. */
#ifndef PREEN_BASE_TIME_QUEUE_H
#define PREEN_BASE_TIME_QUEUE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

/* Starts zeroed but for the first three members. */
struct time_queue {
	size_t row_size;
	size_t held_rows; /* the most that stay in memory */
	bool keeps_order; /* rows then leave as they came */

	ARRAY_OF(char) held;
	uint64_t spilled_rows;
	int fd; /* open once any have been spilled */
};

/* These report their failures. */
int time_queue_add(struct time_queue *queue, const void *row);
/* Visits every row by time, and ties as they were added. Call it once. */
int time_queue_drain(struct time_queue *queue, void (*visit)(void *context, const void *row),
		     void *context);
void time_queue_free(struct time_queue *queue);

#endif
