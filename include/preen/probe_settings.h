/* SPDX-License-Identifier: GPL-2.0-only */
/* What the eBPF loader tells its programs. */
#ifndef PREEN_PROBE_SETTINGS_H
#define PREEN_PROBE_SETTINGS_H

#include <linux/types.h>

#include <preen/sched_record.h>

/* For which CPUs the programs record. */
#define PROBE_GATE_NONE 0
#define PROBE_GATE_FOR(cpu) ((cpu) + 1U)
#define PROBE_GATE_ALL 0xffffffffU

/* These are read-only, so the verifier prunes by them. */
struct probe_settings {
	__u64 tick_function;
	__u32 cpu_count; /* the highest traced CPU, plus one */
	__u8 switch_has_state; /* sched_switch has its fourth argument, from 5.18 */
	__u8 wanted[ST_EVENT_END];
};

#endif
