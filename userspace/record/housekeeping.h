/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Keeps the recorder out of the way of what it measures: its CPUs, its priority and its memory.
 * The traced command inherits none of these.
 */
#pragma once

#include <sched.h>

#include "capture/manifest.h"

#define ONLINE_CPUS "/sys/devices/system/cpu/online"

/* Confines the caller to @cpu. False if that is offline, not there, or not in our cpuset. */
bool move_to_cpu(int cpu);

/* The CPU that LITMUS^RT keeps free of real-time tasks; -1 if there is none. */
int release_master(void);

/*
 * Moves the caller to @cpus, and stores there where it went. If @cpus is empty, that is the
 * release master, or else off the isolated CPUs and those that @manifest's streams trace.
 * Threads started later follow it.
 */
int housekeeping_move(cpu_set_t *cpus, const struct manifest *manifest);

/* SCHED_FIFO at @priority; nothing for 0. */
int housekeeping_prioritize(int priority);

/* False where this user may not. */
bool housekeeping_lock_memory(void);
