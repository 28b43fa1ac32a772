/* SPDX-License-Identifier: GPL-2.0-only */
/* The fields of the kernel that the probes read. libbpf finds their places in its BTF. */
#ifndef PREEN_BPF_KERNEL_H
#define PREEN_BPF_KERNEL_H

#include <linux/types.h>

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct thread_info {
	__u32 cpu; /* from 5.16 */
};

struct hrtimer_clock_base {
	__s64 offset;
};

struct hrtimer {
	__s64 _softexpires;
	void *function;
	struct hrtimer_clock_base *base;
	__u8 is_soft;
};

struct sched_dl_entity {
	__u64 dl_runtime;
	__u64 dl_deadline;
	__u64 dl_period;
	__u64 deadline;
	unsigned int dl_yielded : 1;
	unsigned int dl_server : 1; /* from 6.8 */
	struct hrtimer dl_timer;
};

struct task_struct {
	struct thread_info thread_info;
	unsigned int __state;
	unsigned int on_cpu; /* with CONFIG_SMP; unsigned, so that libbpf may narrow it to a byte */
	unsigned int cpu; /* before 5.16 */
	unsigned int flags;
	int prio;
	unsigned int policy;
	struct sched_dl_entity dl;
	int exit_state;
	int pid;
	int tgid;
	unsigned long nvcsw;
	unsigned long nivcsw;
	char comm[16];
};

/* Its hrtimer comes first. */
struct timerfd_ctx {
	__s64 tintv;
};

struct k_itimer {
	__s64 it_interval;
	union {
		struct {
			struct hrtimer timer;
		} real;
	} it;
};

struct signal_struct {
	struct hrtimer real_timer;
	__s64 it_real_incr;
};

struct irqaction {
	const char *name;
};

#pragma clang attribute pop

#endif
