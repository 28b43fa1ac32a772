/* SPDX-License-Identifier: GPL-2.0-only */
/* The eBPF programs in the kernel, and the memory that they share with us. */
#pragma once

#include <stddef.h>

#include <preen/probe_settings.h>
#include <preen/probe_state.h>

#include "record/bpf/hooks.h"

enum shared_array {
	SHARED_CPUS,
	SHARED_OVERHEAD_SLOTS,
	SHARED_SCHED_SLOTS,
	SHARED_ARRAYS,
};

/* The caller zeroes this, and fills in the settings and the lengths. */
struct programs {
	struct probe_settings settings;
	uint32_t lengths[SHARED_ARRAYS];
	void *arrays[SHARED_ARRAYS];
	size_t sizes[SHARED_ARRAYS];
	struct probes *skeleton;
};

/*
 * These load and attach what serves the hooks @wanted, and report their failures. Those
 * that are attached already stay so.
 */
int programs_load(struct programs *programs, const struct kernel_hooks *hooks, unsigned int wanted);
int programs_attach(struct programs *programs, const struct kernel_hooks *hooks,
		    unsigned int wanted);
/* They record nothing until this opens the @gate, which is one of PROBE_GATE_*. */
void programs_set_gate(struct programs *programs, uint32_t gate);
/* CLOCK_MONOTONIC as the probes see it, in no time namespace; -1 if it cannot be read. */
int64_t programs_read_clock(struct programs *programs);
/* Once started: has @cpu write a SWITCH_TO for the task that it runs. Reports its failures. */
int programs_note_running_task(struct programs *programs, int cpu);
/* Also detaches them. The arrays stay. */
void programs_stop(struct programs *programs);
/* How often the kernel did not run one, because it was already running on that CPU. */
uint64_t programs_skipped(const struct programs *programs);
void programs_free(struct programs *programs);
