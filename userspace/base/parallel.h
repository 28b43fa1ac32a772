/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Spreads work over the cores that this process is allowed. Each thread begins on a core of its
 * own, and parallel_run() does all of its work even if no thread can be started.
 */
#pragma once

#include <pthread.h>
#include <stddef.h>

/* Returns how many cores this process may run on, which is at least 1. */
size_t parallel_cores(void);

/*
 * Starts a thread on the allowed core that comes @index + 1 after the caller's. The thread may
 * then move to any other. Returns 0 or a negative errno.
 */
int parallel_start(pthread_t *thread, size_t index, void *(*run)(void *), void *argument);

/*
 * Calls @job for each index below @count, lowest first, on all cores; the caller's thread is one
 * of them. Every job runs, and the result is that of the lowest one that did not return 0.
 */
int parallel_run(size_t count, int (*job)(void *context, size_t index), void *context);
