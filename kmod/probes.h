/* SPDX-License-Identifier: GPL-2.0-only */
/* The code that runs on the traced path, and the data that it reads. */
#ifndef PREEN_KMOD_PROBES_H
#define PREEN_KMOD_PROBES_H

#include <linux/kprobes.h>

#include <preen/probe_hooks.h>
#include <preen/probe_state.h>

struct probe_settings {
	struct probe_cpu *cpus[FT_MAX_CPUS];
	bool wanted[ST_EVENT_END];
	unsigned long in_tick_function; /* at or just after its start; 0 if it is unknown */
};

extern struct probe_settings probe_settings;

struct tracepoint_probe {
	const char *name;
	void *function;
	unsigned int hooks; /* the enum probe_hook that it serves */
	struct tracepoint *tracepoint; /* NULL if this kernel lacks it */
	bool attached;
};

/* Ends with an entry that has no name. */
extern struct tracepoint_probe tracepoint_probes[];

int on_finish_task_switch(struct kprobe *kprobe, struct pt_regs *registers);

/* Has each CPU whose open sched stream has had no SWITCH_TO write one for the task that it runs. */
void probes_note_running_tasks(void);

/* Adds a program's own record to the cpu stream of the CPU that it runs on. */
void probes_add_record(const struct ft_record *record);

/* What a probe takes for a record, without the tracepoint's call. It may sleep. */
int probes_measure_cost(__u64 *ps);

#endif
