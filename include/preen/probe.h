/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What each hook of a stock kernel means, for eBPF and the module alike. Each calls the
 * probe_on_*() functions from the places in probe_hooks.h, on a CPU that it cannot leave, and
 * supplies the primitives in probe_write.h.
 */
#ifndef PREEN_PROBE_H
#define PREEN_PROBE_H

#include <preen/probe_sched.h>

PROBE_INLINE void probe_stamp_current(__u32 event)
{
	__u32 cpu = probe_this_cpu();
	struct probe_cpu *state = probe_cpu(cpu);

	if (state)
		probe_stamp(state, probe_note(cpu, event, probe_current()), 0);
}

/* The next such IPI is a START again, so the open one pairs with nothing. */
PROBE_INLINE void probe_forget_ipis(struct probe_cpu *state, __u64 flight)
{
	__u64 *word = &state->rings[PROBE_MSG].claim;

	for (int tries = 0; tries < PROBE_TRIES; tries++) {
		__u64 claim = PROBE_READ(*word);

		if (!(claim & flight) || probe_swap(PROBE_MSG, word, claim, claim & ~flight))
			return;
	}
}

/*
 * Some kernels run no probe while certain tasks do. That shows when the task on the CPU is not the
 * one last switched to. Whatever was under way then must not pair with a later END.
 */
PROBE_INLINE void probe_check_running(struct probe_cpu *state, struct task_struct *task)
{
	if (!PROBE_RARELY(state->running != (unsigned long)task && state->running))
		return;
	state->running = 0;
	state->unseen_switches++;
	probe_forget_ipis(state, PROBE_IN_FLIGHT);
}

/* Timers. Only when one wakes a real-time task does it turn out to have been a release. */

PROBE_INLINE struct probe_timer *probe_timer_state(struct probe_cpu *state, struct hrtimer *timer)
{
	return timer->is_soft ? &state->soft_timer : &state->hard_timer;
}

/* PREEMPT_RT runs soft timers in a thread, which can lose the CPU to the task that it wakes. */
PROBE_INLINE bool probe_timer_kept_cpu(const struct probe_timer *running)
{
	struct task_struct *task = probe_current();

	return running->runner == (__u32)task->pid &&
	       running->runner_switches == task->nvcsw + task->nivcsw;
}

/* NULL if @timer is not among them. */
PROBE_INLINE __s64 *probe_overdue_start(struct probe_overdue *overdue, struct hrtimer *timer)
{
	for (int i = 0; i < PROBE_OVERDUE_TIMERS; i++)
		if (overdue->addresses[i] == (unsigned long)timer)
			return &overdue->started_ns[i];
	return NULL;
}

/*
 * A periodic task that has overrun sleeps until a time already past. The kernel keeps such a timer
 * on this CPU, whose @state is given even before recording begins. Interrupts are off.
 */
PROBE_INLINE void probe_on_timer_start(struct probe_cpu *state, struct hrtimer *timer)
{
	__s64 now = probe_monotonic_ns(), *started;

	probe_facts_on_timer_start(ST_TIMER_SET, timer);
	if (!state || probe_timer_expiry_ns(timer) >= now)
		return;
	started = probe_overdue_start(&state->overdue, timer);
	if (!started) {
		__u32 oldest = state->overdue.count++ % PROBE_OVERDUE_TIMERS;

		state->overdue.addresses[oldest] = (unsigned long)timer;
		started = &state->overdue.started_ns[oldest];
	}
	*started = state->overdue.latest_ns = now;
}

PROBE_INLINE void probe_on_timer_start_expired(struct hrtimer *timer)
{
	probe_facts_on_timer_start(ST_TIMER_FIRED, timer);
}

/* No timer is late before it is set. What an earlier use left lies before the expiry. */
PROBE_INLINE __s64 probe_timer_due_ns(struct probe_cpu *state, struct hrtimer *timer)
{
	__s64 expiry = probe_timer_expiry_ns(timer), *started;

	if (expiry >= state->overdue.latest_ns)
		return expiry;
	started = probe_overdue_start(&state->overdue, timer);
	return started && *started > expiry ? *started : expiry;
}

PROBE_INLINE void probe_on_timer_entry(struct hrtimer *timer)
{
	struct probe_cpu *state = probe_cpu(probe_this_cpu());
	struct task_struct *task = probe_current();
	struct probe_timer *running;
	__s64 late;

	probe_facts_on_timer_entry(state, timer);
	if (!state || !state->rings[PROBE_CPU].capacity)
		return;
	/* The tracepoint's own "now" is from before the earlier timers of this interrupt. */
	late = probe_monotonic_ns();
	late -= probe_timer_due_ns(state, timer);
	running = probe_timer_state(state, timer);
	running->address = (unsigned long)timer;
	running->latency_ns = late > 0 ? late : 0;
	running->runner = task->pid;
	running->runner_switches = task->nvcsw + task->nivcsw;
	running->released = 0;
	running->releasing = false;
	running->is_tick = probe_timer_is_tick(timer);
	running->claim = PROBE_READ(state->rings[PROBE_CPU].claim);
	if (running->is_tick)
		probe_stamp_current(FT_TICK);
	else
		running->entered = probe_clock();
}

PROBE_INLINE void probe_on_waking(struct task_struct *task)
{
	struct probe_timer *running;
	struct probe_cpu *state;
	struct probe_ring *ring;
	__u32 cpu;

	if (probe_task_type(task) != FT_TASK_REAL_TIME || probe_is_stopper(task))
		return;
	cpu = probe_this_cpu();
	state = probe_cpu(cpu);
	if (!state)
		return;
	probe_facts_on_waking(state, task);
	ring = &state->rings[PROBE_CPU];
	running = state->hard_timer.address ? &state->hard_timer : &state->soft_timer;
	if (!running->address || running->is_tick || running->released ||
	    !probe_timer_kept_cpu(running))
		return;
	/* After an interrupt, the waker may be that interrupt. */
	if (running->claim != PROBE_READ(ring->claim))
		return;
	running->released = task->pid;
	running->releasing = true;
	if (probe_wants(FT_RELEASE))
		probe_try_at(ring, running->claim, 0, probe_note(cpu, FT_RELEASE, task),
			     running->entered);
}

PROBE_INLINE void probe_end_release(struct probe_cpu *state, __u32 cpu, struct probe_timer *running)
{
	struct probe_note end = { cpu, FT_END(FT_RELEASE), running->released, FT_TASK_REAL_TIME };

	if (!PROBE_RARELY(running->releasing))
		return;
	running->releasing = false;
	if (probe_timer_kept_cpu(running))
		probe_stamp(state, end, 0);
}

/*
 * The sanitizer rejects a RELEASE_LATENCY that is longer than the time between the STARTs around
 * it. So it follows the pair, where that time is longest and a rejection voids nothing. A soft
 * timer has none: on PREEMPT_RT its latency spans the switch to the timer thread.
 */
PROBE_INLINE void probe_put_latencies(struct probe_cpu *state, __u32 cpu,
				      const struct probe_timer *running)
{
	enum ft_task_type type = running->released ? FT_TASK_REAL_TIME : FT_TASK_BEST_EFFORT;
	struct probe_note release = { cpu, FT_RELEASE_LATENCY, running->released, type };
	struct probe_note timer = { cpu, FT_TIMER_LATENCY, running->released, type };

	if (running->released && running == &state->hard_timer && probe_wants(FT_RELEASE_LATENCY))
		probe_put(state, release, running->latency_ns);
	if (probe_wants(FT_TIMER_LATENCY))
		probe_put(state, timer, running->latency_ns);
}

/* The timer's function may have freed it, so only its address is used. */
PROBE_INLINE void probe_on_timer_exit(struct hrtimer *timer)
{
	__u32 cpu = probe_this_cpu();
	struct probe_cpu *state = probe_cpu(cpu);
	__u64 address = (unsigned long)timer;
	struct probe_timer *running;

	if (!state)
		return;
	probe_facts_on_timer_exit(state, address);
	running = state->hard_timer.address == address ? &state->hard_timer : &state->soft_timer;
	if (running->address != address)
		return;
	if (running->is_tick)
		probe_stamp_current(FT_END(FT_TICK));
	probe_end_release(state, cpu, running);
	probe_put_latencies(state, cpu, running);
	running->address = 0;
}

/* The scheduler. A START describes the task that leaves, and an END the one that comes. */

PROBE_INLINE void probe_on_schedule(void)
{
	__u32 cpu = probe_this_cpu();
	struct probe_cpu *state = probe_cpu(cpu);

	if (!state)
		return;
	/* What is left of a preempted timer does not delay the job that it released. */
	probe_end_release(state, cpu, &state->soft_timer);
	probe_note_late_yield(state);
	if (probe_wants(FT_SCHED))
		probe_stamp(state, probe_note(cpu, FT_SCHED, probe_current()), 0);
}

/* Of rcu_utilization's texts, only "Start context switch" has these two letters. */
#define PROBE_RCU_TEXT_SIZE 7

PROBE_INLINE bool probe_text_starts_schedule(const char *text)
{
	return text[0] == 'S' && text[PROBE_RCU_TEXT_SIZE - 1] == 'c';
}

PROBE_INLINE void probe_on_rcu_utilization(const char *text)
{
	if (probe_text_starts_schedule(text))
		probe_on_schedule();
}

/* The sched records are written between the two pairs, so that neither includes their cost. */
PROBE_INLINE void probe_on_switch(bool preempted, struct task_struct *prev,
				  struct task_struct *next, __u32 prev_state)
{
	__u32 cpu = probe_this_cpu();
	struct probe_cpu *state = probe_cpu(cpu);

	if (!state)
		return;
	probe_stamp(state, probe_note(cpu, FT_END(FT_SCHED), next), 0);
	probe_check_running(state, prev);
	state->running = (unsigned long)next;
	probe_sched_switch(state, cpu, preempted, prev, next, prev_state);
	probe_stamp(state, probe_note(cpu, FT_CXS, prev), 0);
}

PROBE_INLINE void probe_on_switched(void)
{
	__u32 cpu = probe_this_cpu();
	struct probe_cpu *state = probe_cpu(cpu);
	struct task_struct *task = probe_current();

	if (!state)
		return;
	probe_check_running(state, task);
	if (state->running)
		probe_stamp(state, probe_note(cpu, FT_END(FT_CXS), task), 0);
	else
		probe_note_running_task();
}

PROBE_INLINE void probe_on_no_switch(void)
{
	probe_stamp_current(FT_END(FT_SCHED));
}

/* Cross-CPU calls. @csd is NULL where a CPU calls the function for itself. */

PROBE_INLINE void probe_on_call_entry(const void *csd)
{
	if (csd)
		probe_stamp_current(FT_XCALL);
}

PROBE_INLINE void probe_on_call_exit(const void *csd)
{
	if (csd)
		probe_stamp_current(FT_END(FT_XCALL));
}

/*
 * IPIs. Several sent before the first arrives are one interrupt, so only the first is a START.
 * The kernel neither sends nor traces one to a CPU that polls.
 */

PROBE_INLINE __u64 probe_flight_bit(__u32 event)
{
	return event == FT_SEND_RESCHED ? PROBE_RESCHED_IN_FLIGHT : PROBE_XCALL_IN_FLIGHT;
}

/* Also for each CPU of ipi_send_cpumask. A @callback for the sender itself is an irq_work. */
PROBE_INLINE void probe_on_ipi_send(__u32 target, const void *callback)
{
	struct probe_cpu *state = probe_cpu(target);

	if (!state)
		return;
	if (!callback)
		probe_stamp(state, probe_note(target, FT_SEND_RESCHED, probe_current()),
			    probe_flight_bit(FT_SEND_RESCHED));
	else if (target != probe_this_cpu())
		probe_stamp(state, probe_note(target, FT_SEND_XCALL, probe_current()),
			    probe_flight_bit(FT_SEND_XCALL));
}

/* @ipi is the event that the interrupt ends, or 0. An IPI does not interrupt its own pair. */
PROBE_INLINE void probe_on_interrupt(__u32 ipi)
{
	__u32 cpu = probe_this_cpu();
	struct probe_cpu *state = probe_cpu(cpu);

	if (!state)
		return;
	if (ipi) {
		probe_check_running(state, probe_current());
		probe_stamp(state, probe_note(cpu, FT_END(ipi), probe_current()),
			    probe_flight_bit(ipi));
		if (!probe_wants(FT_END(ipi)))
			probe_forget_ipis(state, probe_flight_bit(ipi));
	}
	if (PROBE_READ(state->rings[PROBE_MSG].claim) & PROBE_IN_FLIGHT)
		probe_count_interrupt(state, PROBE_MSG);
	probe_count_interrupt(state, PROBE_CPU);
}

#endif
