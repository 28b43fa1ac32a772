/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs the probes of <preen/probe.h> in a test, which plays the kernel. */
#ifndef PREEN_TESTS_FAKE_KERNEL_H
#define PREEN_TESTS_FAKE_KERNEL_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "record/bpf/rings.h"

struct hrtimer_clock_base {
	int64_t offset;
};

struct hrtimer {
	int64_t _softexpires;
	struct hrtimer_clock_base *base;
	bool is_soft, is_tick;
	const char *function; /* its name */
	int64_t interval;
};

struct task_struct {
	unsigned int __state, flags, policy;
	int exit_state, prio, pid, tgid, cpu;
	bool on_cpu;
	unsigned long nvcsw, nivcsw;
	char comm[16];
	struct {
		uint64_t dl_runtime, dl_deadline, dl_period, deadline;
		bool dl_yielded;
		struct hrtimer dl_timer;
	} dl;
};

#include <preen/probe.h>

#define FAKE_CPUS 4

static struct {
	struct probe_cpu cpus[FAKE_CPUS];
	uint64_t now;
	uint64_t step; /* at each reading of the clock */
	unsigned int disabled_event;
	void (*after_clock)(void); /* where an interrupt does the most harm */
} kernel;

static __thread uint32_t this_cpu;
static __thread struct task_struct *current;

static inline void fake_kernel_free(void)
{
	for (int cpu = 0; cpu < FAKE_CPUS; cpu++)
		for (int stream = 0; stream < PROBE_STREAMS; stream++)
			free((void *)(uintptr_t)kernel.cpus[cpu].rings[stream].slots);
	memset(&kernel, 0, sizeof(kernel));
}

static inline void fake_kernel_boot(uint32_t capacity, struct task_struct *task)
{
	fake_kernel_free();
	kernel.now = 1000000;
	kernel.step = 10;
	this_cpu = 0;
	current = task;
	for (int cpu = 0; cpu < FAKE_CPUS; cpu++) {
		for (int stream = 0; stream < PROBE_STREAMS; stream++) {
			struct probe_ring *ring = &kernel.cpus[cpu].rings[stream];

			ring->slots = (uintptr_t)calloc(capacity, probe_record_size(stream));
			ring->capacity = capacity;
		}
	}
}

/* Returns the number of records. */
static inline size_t fake_kernel_read(int cpu, enum stream_kind kind, void *records, size_t size)
{
	struct probe_ring *ring = &kernel.cpus[cpu].rings[kind];

	return ring_read(ring, kind, (void *)(uintptr_t)ring->slots, records, size) /
	       stream_record_size(kind);
}

PROBE_INLINE bool probe_wants(unsigned int event)
{
	return event != kernel.disabled_event;
}

PROBE_INLINE struct probe_cpu *probe_cpu(__u32 cpu)
{
	return cpu < FAKE_CPUS ? &kernel.cpus[cpu] : NULL;
}

PROBE_INLINE __u32 probe_this_cpu(void)
{
	return this_cpu;
}

PROBE_INLINE void *probe_slot(struct probe_ring *ring, enum probe_stream stream, __u32 index)
{
	return (char *)(uintptr_t)ring->slots + index * probe_record_size(stream);
}

PROBE_INLINE __u64 probe_clock(void)
{
	uint64_t now = __atomic_add_fetch(&kernel.now, kernel.step, __ATOMIC_SEQ_CST);

	if (kernel.after_clock)
		kernel.after_clock();
	return now;
}

PROBE_INLINE bool probe_clock_may_tie(void)
{
	return false;
}

PROBE_INLINE __u64 probe_monotonic_ns(void)
{
	return kernel.now;
}

PROBE_INLINE struct task_struct *probe_current(void)
{
	return current;
}

PROBE_INLINE __u32 probe_task_cpu(struct task_struct *task)
{
	return task->cpu;
}

PROBE_INLINE bool probe_task_is_on_cpu(struct task_struct *task)
{
	return task->on_cpu;
}

PROBE_INLINE bool probe_timer_is_tick(struct hrtimer *timer)
{
	return timer->is_tick;
}

PROBE_INLINE __u64 probe_timer_function(struct hrtimer *timer)
{
	return (uintptr_t)timer->function;
}

PROBE_INLINE __u64 probe_timer_interval(__u64 timer, enum st_timer_kind kind)
{
	return ((struct hrtimer *)(uintptr_t)timer)->interval;
}

PROBE_INLINE bool probe_find_dl_owner(struct hrtimer *timer, struct probe_dl_owner *owner)
{
	if (timer != &current->dl.dl_timer)
		return false;
	*owner = (struct probe_dl_owner){ current->pid, current->policy, current->flags,
					  current->dl.dl_yielded };
	return true;
}

PROBE_INLINE void probe_read_text(char *text, __u32 size, __u64 address)
{
	snprintf(text, size, "%s", address ? (const char *)(uintptr_t)address : "");
}

PROBE_INLINE void probe_read_symbol(char *text, __u32 size, __u64 address)
{
	probe_read_text(text, size, address);
}

PROBE_INLINE bool probe_swap(enum probe_stream stream, __u64 *word, __u64 from, __u64 to)
{
	return __sync_bool_compare_and_swap(word, from, to);
}

PROBE_INLINE void probe_add(enum probe_stream stream, __u64 *word, __u64 amount)
{
	__sync_fetch_and_add(word, amount);
}

PROBE_INLINE void probe_publish(__u32 *word, __u32 value)
{
	__atomic_store_n(word, value, __ATOMIC_RELEASE);
}

#endif
