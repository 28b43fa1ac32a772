/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds which hooks the running kernel has, and the programs for them. An event that it lacks gets
 * a reason that the user can read.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct kernel_hooks {
	uint64_t sites; /* a bit for each place that hooks.c knows and the kernel has */
	uint64_t tick_function; /* 0 if its address is hidden */
	bool switch_has_state;
	bool kprobe_is_forbidden; /* by kernel.perf_event_paranoid */
	char finish_task_switch[64]; /* with the compiler's suffix; empty if it cannot be probed */
};

/* Reports its failures. */
int hooks_find(struct kernel_hooks *hooks);

/* Why the kernel cannot give @event, which is as for probe_hooks_for(); NULL if it can. */
const char *hooks_why_missing(const struct kernel_hooks *hooks, unsigned int event);

/* Whether the program on_@place serves any of the hooks @wanted on this kernel. */
bool hooks_use(const struct kernel_hooks *hooks, unsigned int wanted, const char *place);
