/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How long LITMUS^RT's small sched_trace buffers can be left alone.
 *
 * A task announces its period in a PARAM record when it is admitted. While every task is known
 * and none is about to start, the wait is as long as their rate allows. At any other time it is
 * short enough for 25,000 records a second that come without warning.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include <preen/sched_record.h>

struct forecast {
	int stats_fd; /* the kernel's count of tasks; -1 if it gives none */
	unsigned int admitted; /* PARAM records since there was last no task */
	double rate; /* the records a second that those tasks may cause on one CPU */
	int64_t admitted_at; /* when the latest of them was read */
	int64_t release_at; /* when the latest synchronous release is due */
};

void forecast_open(struct forecast *forecast);
void forecast_close(struct forecast *forecast);

/* Takes records that were read at @now. */
void forecast_take(struct forecast *forecast, const struct st_record *records, size_t count,
		   int64_t now);

/* The longest safe wait from @now, in ns, for buffers of @capacity records. */
int64_t forecast_wait(struct forecast *forecast, size_t capacity, int64_t now);
