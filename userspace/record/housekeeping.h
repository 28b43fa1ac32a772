/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeping the recorder out of the way of what it measures. */
#ifndef PREEN_RECORD_HOUSEKEEPING_H
#define PREEN_RECORD_HOUSEKEEPING_H

#include <sched.h>

#include "capture/manifest.h"

#define ONLINE_CPUS "/sys/devices/system/cpu/online"

/*
 * Moves the caller to @cpus or, if that is empty, off the isolated CPUs and those that
 * @manifest's streams trace, and stores where it went. Threads started later follow it.
 */
int housekeeping_move(cpu_set_t *cpus, const struct manifest *manifest);

/* SCHED_FIFO at @priority; nothing for 0. */
int housekeeping_prioritize(int priority);

/* False where this user may not. */
bool housekeeping_lock_memory(void);

#endif
