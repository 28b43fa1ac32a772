/* SPDX-License-Identifier: GPL-2.0-only */
/* The fields of the kernel that the probes read. libbpf finds their places in its BTF. */
#ifndef PREEN_BPF_KERNEL_H
#define PREEN_BPF_KERNEL_H

#include <linux/types.h>

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct thread_info {
	__u32 cpu; /* from 5.16 */
};

struct task_struct {
	struct thread_info thread_info;
	unsigned int __state;
	unsigned int on_cpu; /* with CONFIG_SMP; unsigned, so that libbpf may narrow it to a byte */
	unsigned int cpu; /* before 5.16 */
	int prio;
	int exit_state;
	int pid;
	int tgid;
	unsigned long nvcsw;
	unsigned long nivcsw;
	char comm[16];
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

#pragma clang attribute pop

#endif
