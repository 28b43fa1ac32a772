/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The sched stream of a stock kernel. Every writer holds the run queue lock of the stream's CPU,
 * so there is one at a time, and records are in time order.
 */
#ifndef PREEN_PROBE_SCHED_H
#define PREEN_PROBE_SCHED_H

#include <preen/probe_write.h>

/* The kernel's TASK_* bits, which are macros and so not in BTF. */
#define PROBE_TASK_REPORT 0x7f
#define PROBE_TASK_DEAD 0x80
#define PROBE_TASK_IDLE 0x402
#define PROBE_TASK_RTLOCK_WAIT_OR_FROZEN 0x9000

/* Names are repeated about once a second, for a flight recorder forgets the earlier ones. */
#define PROBE_ERA_SHIFT 30

/* As the kernel's sched_switch event reports it. */
PROBE_INLINE enum st_state probe_sleep_state(__u32 state, __u32 exit_state)
{
	__u32 bits = (state | exit_state) & PROBE_TASK_REPORT;

	if (state & PROBE_TASK_RTLOCK_WAIT_OR_FROZEN)
		return ST_STATE_UNINTERRUPTIBLE;
	if ((state & PROBE_TASK_IDLE) == PROBE_TASK_IDLE)
		return ST_STATE_IDLE;
	for (int highest = ST_STATE_PARKED; highest > ST_STATE_SLEEPING; highest--)
		if (bits >> (highest - 1))
			return (enum st_state)highest;
	return ST_STATE_SLEEPING;
}

/* Writes a record, unless fewer than @room slots are free. */
PROBE_INLINE bool probe_sched_put(struct probe_ring *ring, __u32 room, __u32 header, __u64 first,
				  __u64 second)
{
	__u32 capacity = PROBE_READ(ring->capacity);
	__u64 claim = ring->claim;
	struct st_record *slot = NULL;

	if (probe_ring_used(ring, claim) + room <= capacity)
		slot = probe_slot(ring, PROBE_SCHED, probe_claim_head(claim) & (capacity - 1));
	if (!slot) {
		ring->dropped++;
		return false;
	}
	ring->claim = probe_head_after(claim, 1);
	slot->time = first;
	slot->word = second;
	probe_publish((__u32 *)slot, header);
	return true;
}

PROBE_INLINE __u32 probe_sched_header(enum st_type type, __u32 cpu, __u32 pid)
{
	return probe_bytes(type, cpu, FT_BIG_ENDIAN ? pid >> 8 : pid,
			   FT_BIG_ENDIAN ? pid : pid >> 8);
}

/* Looking at the name each time catches exec and renaming with no hooks for them. */
PROBE_INLINE void probe_sched_name(struct probe_cpu *state, __u32 cpu, struct task_struct *task,
				   __u64 time)
{
	const __u64 *comm = (const __u64 *)task->comm;
	struct probe_name name = { { comm[0], comm[1] }, task->pid, time >> PROBE_ERA_SHIFT };
	struct probe_name *told = &state->names[name.pid % PROBE_NAMES];

	if (told->pid == name.pid && told->era == name.era && told->text[0] == name.text[0] &&
	    told->text[1] == name.text[1])
		return;
	/* It means nothing without the record after it, so that must fit too. */
	if (probe_sched_put(&state->rings[PROBE_SCHED], 2,
			    probe_sched_header(ST_NAME, cpu, name.pid), name.text[0], name.text[1]))
		*told = name;
}

PROBE_INLINE void probe_sched_record(struct probe_cpu *state, __u32 cpu, enum st_type type,
				     struct task_struct *task, enum st_state how, __u64 time)
{
	if (probe_wants(ST_EVENT_NAME))
		probe_sched_name(state, cpu, task, time);
	probe_sched_put(&state->rings[PROBE_SCHED], 1, probe_sched_header(type, cpu, task->pid),
			time, st_make_stock_word(task->pid, task->tgid, task->prio, how));
}

PROBE_INLINE void probe_sched_leave(struct probe_cpu *state, __u32 cpu, bool preempted,
				    struct task_struct *task, __u32 task_state, __u64 time)
{
	/* A pending signal keeps a task runnable, though @task_state may not show it. */
	bool asleep = !preempted && task_state && task->__state;
	enum st_state how = preempted ? ST_STATE_PREEMPTED : ST_STATE_RUNNABLE;

	if (asleep)
		how = probe_sleep_state(task_state, task->exit_state);
	if (asleep && !(task_state & PROBE_TASK_DEAD) && probe_wants(ST_EVENT_BLOCK))
		probe_sched_record(state, cpu, ST_BLOCK, task, how, time);
	if (probe_wants(ST_EVENT_SWITCH_AWAY))
		probe_sched_record(state, cpu, ST_SWITCH_AWAY, task, how, time);
}

/* The idle task has no records: it runs where no other does. */
PROBE_INLINE void probe_sched_switch(struct probe_cpu *state, __u32 cpu, bool preempted,
				     struct task_struct *prev, struct task_struct *next,
				     __u32 prev_state)
{
	__u64 time;

	if (!state->rings[PROBE_SCHED].capacity)
		return;
	time = probe_monotonic_ns();
	if (prev->pid)
		probe_sched_leave(state, cpu, preempted, prev, prev_state, time);
	if (next->pid && probe_wants(ST_EVENT_SWITCH_TO))
		probe_sched_record(state, cpu, ST_SWITCH_TO, next, ST_STATE_RUNNABLE, time);
}

/* A task that is still on its CPU never blocked, and its waker may hold no run queue lock. */
PROBE_INLINE void probe_on_wakeup(struct task_struct *task)
{
	__u32 cpu = probe_task_cpu(task);
	struct probe_cpu *state = probe_cpu(cpu);

	if (state && state->rings[PROBE_SCHED].capacity && probe_wants(ST_EVENT_RESUME) &&
	    !probe_task_is_on_cpu(task))
		probe_sched_record(state, cpu, ST_RESUME, task, ST_STATE_RUNNABLE,
				   probe_monotonic_ns());
}

#endif
