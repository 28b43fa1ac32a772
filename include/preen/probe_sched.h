/* SPDX-License-Identifier: GPL-2.0-only */
/* Switches and wake-ups, in the sched stream of a stock kernel. */
#ifndef PREEN_PROBE_SCHED_H
#define PREEN_PROBE_SCHED_H

#include <preen/probe_facts.h>

/* The kernel's TASK_* bits, which are macros and so not in BTF. */
#define PROBE_TASK_REPORT 0x7f
#define PROBE_TASK_DEAD 0x80
#define PROBE_TASK_IDLE 0x402
#define PROBE_TASK_RTLOCK_WAIT 0x1000
#define PROBE_TASK_FROZEN 0x8000

/* As the kernel's sched_switch event reports it. */
PROBE_INLINE enum st_state probe_sleep_state(__u32 state, __u32 exit_state)
{
	__u32 bits = (state | exit_state) & PROBE_TASK_REPORT;
	int highest = ST_STATE_SLEEPING;

	if (state & PROBE_TASK_RTLOCK_WAIT)
		return ST_STATE_LOCK_WAIT;
	if (state & PROBE_TASK_FROZEN)
		return ST_STATE_UNINTERRUPTIBLE;
	if ((state & PROBE_TASK_IDLE) == PROBE_TASK_IDLE)
		return ST_STATE_IDLE;
	while (bits >>= 1)
		highest++;
	return (enum st_state)highest;
}

PROBE_INLINE void probe_sched_arrive(struct probe_pen *pen, struct task_struct *task)
{
	if (!probe_wants(ST_EVENT_SWITCH_TO))
		return;
	pen->state->sched.task = (unsigned long)task;
	pen->state->sched.pid = task->pid;
	pen->state->sched.tgid = task->tgid;
	pen->state->sched.arrived_at = pen->time;
	/* The idle task has no records: it runs where no other does. */
	if (task->pid)
		probe_sched_record(pen, ST_SWITCH_TO, task);
}

/* The id under which @task came to this CPU. An exec swaps a thread's with its leader's. */
PROBE_INLINE __u32 probe_arrived_as(const struct probe_cpu *state, struct task_struct *task)
{
	/* The eBPF verifier refuses one load that serves both pids, so this one is volatile. */
	__u32 pid = PROBE_READ(state->sched.pid);
	bool is_known =
		state->sched.task == (unsigned long)task && state->sched.tgid == (__u32)task->tgid;

	return is_known ? pid : (__u32)task->pid;
}

/* If the running task has a new id, it ends under the old one. It returns 0, as eBPF needs. */
PROBE_FUNCTION int probe_on_exec(void)
{
	struct probe_pen pen = { .cpu = probe_this_cpu(), .time = probe_monotonic_ns() };
	struct task_struct *task = probe_current();
	__u32 old_pid;

	pen.state = probe_cpu(pen.cpu);
	if (!pen.state)
		return 0;
	old_pid = probe_arrived_as(pen.state, task);
	if (old_pid == (__u32)task->pid || !probe_wants(ST_EVENT_SWITCH_AWAY))
		return 0;
	pen.state->sched.pid = task->pid;
	if (probe_sched_claim(&pen, 1))
		probe_sched_put(&pen, ST_SWITCH_AWAY, old_pid, 0, pen.time,
				probe_task_word(task, old_pid, ST_STATE_DEAD));
	probe_forget_name(pen.state, task->pid);
	probe_sched_arrive(&pen, task);
	return 0;
}

/*
 * Writes a SWITCH_TO for the running task if it has had none: when tracing starts, for a task may
 * never leave its CPU, and after a switch that the kernel kept from the probes. Returns 0.
 */
PROBE_FUNCTION int probe_note_running_task(void)
{
	struct probe_pen pen = { .cpu = probe_this_cpu(), .time = probe_monotonic_ns() };

	pen.state = probe_cpu(pen.cpu);
	if (pen.state && pen.state->rings[PROBE_SCHED].capacity &&
	    probe_wants(ST_EVENT_SWITCH_AWAY) &&
	    pen.state->sched.task != (unsigned long)probe_current())
		probe_sched_arrive(&pen, probe_current());
	return 0;
}

PROBE_INLINE void probe_sched_leave(struct probe_pen *pen, struct task_struct *task, __u32 pid,
				    enum st_state how, bool blocks)
{
	bool has_block = blocks && probe_wants(ST_EVENT_BLOCK);
	bool has_away = probe_wants(ST_EVENT_SWITCH_AWAY);
	bool is_news = probe_name_is_news(pen, task, pid);
	__u64 word = probe_task_word(task, pid, how);

	if ((!has_block && !has_away) || !probe_sched_claim(pen, is_news + has_block + has_away))
		return;
	if (PROBE_RARELY(is_news))
		probe_put_name(pen, task, pid);
	if (has_block)
		probe_sched_put(pen, ST_BLOCK, pid, 0, pen->time, word);
	if (has_away)
		probe_sched_put(pen, ST_SWITCH_AWAY, pid, 0, pen->time, word);
}

PROBE_INLINE void probe_sched_switch(struct probe_cpu *state, __u32 cpu, bool preempted,
				     struct task_struct *prev, struct task_struct *next,
				     __u32 prev_state)
{
	struct probe_pen pen = { .state = state, .cpu = cpu, .alone = true };
	/* A pending signal keeps a task runnable, though @prev_state may not show it. */
	bool asleep = !preempted && prev_state && prev->__state;
	enum st_state how = preempted ? ST_STATE_PREEMPTED : ST_STATE_RUNNABLE;
	__u32 pid;

	if (!state->rings[PROBE_SCHED].capacity)
		return;
	pid = probe_arrived_as(state, prev);
	if (PROBE_RARELY(pid != (__u32)prev->pid) && !prev->exit_state) {
		probe_on_exec();
		pid = prev->pid;
	}
	probe_facts_on_switch(state, prev, !asleep, next);
	pen.time = probe_monotonic_ns();
	if (asleep)
		how = probe_sleep_state(prev_state, prev->exit_state);
	if (pid)
		probe_sched_leave(&pen, prev, pid, how, asleep && !(prev_state & PROBE_TASK_DEAD));
	probe_sched_arrive(&pen, next);
}

/* A task that is still on its CPU never blocked, and its waker may hold no run queue lock. */
PROBE_INLINE void probe_on_wakeup(struct task_struct *task, bool is_new)
{
	struct probe_pen pen = { .cpu = probe_task_cpu(task) };

	pen.state = probe_cpu(pen.cpu);
	if (!pen.state || !pen.state->rings[PROBE_SCHED].capacity ||
	    !probe_wants(ST_EVENT_RESUME) || probe_task_is_on_cpu(task))
		return;
	if (is_new)
		probe_forget_name(pen.state, task->pid);
	if (probe_policy(task) != ST_POLICY_OTHER)
		pen.state->sched.has_woken = true;
	pen.alone = pen.cpu == probe_this_cpu();
	/* Otherwise the claim reads the clock, and the stream's latest switch dates the name. */
	pen.time = pen.alone ? probe_monotonic_ns() : pen.state->sched.arrived_at;
	probe_sched_record(&pen, ST_RESUME, task);
}

#endif
