/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Shows how far a long job has come, in one line on standard error. The line appears only on a
 * terminal, only after half a second, and leaves nothing behind.
 */
#pragma once

#include <stdint.h>

/* No other thread may be at work while a job begins or ends. */
void progress_begin(uint64_t total_bytes);

/* Erases the line. Call it before printing results. */
void progress_end(void);

/* Any thread may call these at any time; they do nothing unless a job has begun. */
void progress_advance(uint64_t bytes);
void progress_extend(uint64_t bytes); /* Adds to the total. */
void progress_erase(void); /* Makes room for a message. */
