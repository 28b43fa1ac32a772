/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * LITMUS^RT tells the size of its buffers, and how many records they dropped, only in the kernel's
 * log. This follows that log. Whatever it cannot be sure of stays unknown, and that is everything
 * where the log cannot be read.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include <preen/record.h>

struct kernel_log {
	int fd; /* -1 if the log cannot be read */
	uint64_t next_message; /* messages are numbered from boot */
	uint64_t idle_since; /* from this message on, nobody has begun to trace the schedule */
	unsigned int sched_records, overhead_records; /* the buffers' sizes; 0 if unknown */
	unsigned int overhead_buffers; /* how many were allocated since the log was opened */
	int64_t sched_drops[FT_MAX_CPUS]; /* each CPU's count since boot; -1 if unknown */
};

/* Reads all that the log still holds. */
void kernel_log_open(struct kernel_log *log);
void kernel_log_close(struct kernel_log *log);

/* Reads on to the next count that a device's last close has logged; false if there is none. */
bool kernel_log_next_count(struct kernel_log *log, uint32_t *count);
void kernel_log_catch_up(struct kernel_log *log);

/* Logs sched_drops as they were at message @as_of, so that the next recording need not ask. */
void kernel_log_leave_counts(const struct kernel_log *log, uint64_t as_of);
