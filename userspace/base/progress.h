/* SPDX-License-Identifier: GPL-2.0-only */
/* One line on stderr, if that is a terminal, once a job has run for half a second. */
#ifndef PREEN_BASE_PROGRESS_H
#define PREEN_BASE_PROGRESS_H

#include <stdint.h>

void progress_begin(uint64_t total_bytes);
/* Erases the line. Call it before printing results. */
void progress_end(void);

/* Any thread may call these at any time; they do nothing unless a job has begun. */
void progress_advance(uint64_t bytes);
void progress_extend(uint64_t bytes); /* there is more to do than was known */
void progress_erase(void); /* makes room for a message */

#endif
