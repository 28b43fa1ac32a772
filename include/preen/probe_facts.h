/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * When the facts of <preen/sched_record.h> are written. Where no real-time task is involved, a hook
 * only notes what is running, and writes nothing.
 */
#ifndef PREEN_PROBE_FACTS_H
#define PREEN_PROBE_FACTS_H

#include <preen/probe_sched_write.h>

/* TASK_UNINTERRUPTIBLE or TASK_RTLOCK_WAIT: the kernel waits for its own ends, as in a driver. */
#define PROBE_TASK_IN_KERNEL_WAIT 0x1002

/* Interrupts. */

PROBE_INLINE struct probe_handler *probe_handler_for(struct probe_cpu *state, __u32 handler)
{
	return st_detail_kind(handler) == ST_HANDLER_SOFTIRQ ? &state->sched.softirq :
							       &state->sched.hardirq;
}

/* @name is the address of a device handler's name. */
PROBE_INLINE void probe_on_handler_entry(__u32 handler, __u64 name)
{
	struct probe_cpu *state = probe_cpu(probe_this_cpu());
	bool knows_deadline;

	if (!probe_takes_facts(state))
		return;
	knows_deadline =
		!state->sched.deadline || state->sched.deadline == probe_current()->dl.deadline;
	*probe_handler_for(state, handler) =
		(struct probe_handler){ probe_monotonic_ns(), name, handler, knows_deadline };
}

/* A kernel thread that runs softirqs is a task like any other. The idle task is no such thread. */
PROBE_INLINE void probe_on_softirq_entry(__u32 number)
{
	struct task_struct *task = probe_current();

	if (!task->pid || !(task->flags & PROBE_PF_KTHREAD))
		probe_on_handler_entry(st_make_detail(ST_HANDLER_SOFTIRQ, number), 0);
}

/* The handler that runs, or 0. If it is a device's, the stream has been told its name. */
PROBE_FUNCTION int probe_introduce_handler(void)
{
	struct probe_cpu *state = probe_cpu(probe_this_cpu());
	__u64 text[ST_IRQ_NAME_PIECES] = { 0 };
	struct probe_handler running, *told;
	__u32 irq;

	if (!state)
		return 0;
	running = state->sched.hardirq;
	if (!running.name || !running.id)
		return (int)(running.id ?: state->sched.softirq.id);
	irq = st_detail_number(running.id);
	told = &state->sched.told_handlers[irq % PROBE_HANDLER_NAMES];
	if (told->id == running.id && told->name == running.name &&
	    told->began >> PROBE_ERA_SHIFT == running.began >> PROBE_ERA_SHIFT)
		return (int)running.id;
	*told = running;
	probe_read_text((char *)text, sizeof(text), running.name);
	for (int piece = 0; piece < ST_IRQ_NAME_PIECES && (!piece || text[piece]); piece++)
		probe_fact(ST_IRQ_NAME, 0, st_make_irq_piece(irq, piece),
			   FT_BIG_ENDIAN ? __builtin_bswap64(text[piece]) : text[piece]);
	return (int)running.id;
}

/* Tells a yield from what the tick does to a deadline: see probe_note_late_yield(). */
PROBE_INLINE void probe_note_deadline(struct probe_cpu *state, struct task_struct *task)
{
	state->sched.deadline = probe_policy(task) == ST_POLICY_DEADLINE ? task->dl.deadline : 0;
}

PROBE_INLINE void probe_on_handler_exit(__u32 handler)
{
	struct probe_cpu *state = probe_cpu(probe_this_cpu());
	struct task_struct *task = probe_current();
	struct probe_handler *running;

	if (!state)
		return;
	running = probe_handler_for(state, handler);
	if (running->id == handler &&
	    (state->sched.has_woken || probe_task_type(task) == FT_TASK_REAL_TIME)) {
		probe_introduce_handler();
		probe_fact(ST_INTERRUPT, 0, handler, probe_monotonic_ns() - running->began);
		/* An interrupt can come between a yield and the scheduler. */
		if (running->knew_deadline)
			probe_note_deadline(state, task);
	}
	running->id = 0;
	/* eBPF skips a probe that interrupts itself, so a timer's end can go unseen. */
	state->sched.hard_expiry.timer = 0;
}

/* SCHED_DEADLINE and throttling. */

PROBE_INLINE void probe_tell_reservation(struct task_struct *task)
{
	probe_fact(ST_DL_PARAM, task->pid, ST_DL_RUNTIME, task->dl.dl_runtime);
	probe_fact(ST_DL_PARAM, task->pid, ST_DL_DEADLINE, task->dl.dl_deadline);
	probe_fact(ST_DL_PARAM, task->pid, ST_DL_PERIOD, task->dl.dl_period);
}

/* Every task has a replenishment timer, whatever its policy, and all have the same function. */
PROBE_INLINE bool probe_is_replenishment(struct hrtimer *timer, struct probe_dl_owner *owner)
{
	return probe_timer_function(timer) == probe_timer_function(&probe_current()->dl.dl_timer) &&
	       probe_find_dl_owner(timer, owner) && owner->policy == PROBE_SCHED_DEADLINE &&
	       !(owner->flags & PROBE_PF_KTHREAD);
}

/* @due is when the thread will be replenished, or 0 if it has been already. */
PROBE_INLINE void probe_tell_yield(struct probe_cpu *state, struct task_struct *task, __s64 due)
{
	probe_note_deadline(state, task);
	state->sched.has_told_yield = true;
	probe_tell_reservation(task);
	probe_fact(ST_THROTTLE, task->pid, ST_THROTTLE_YIELD, due);
}

/*
 * Most yields start the replenishment timer, and are seen there. Two kinds show only as the thread
 * enters the scheduler. If its budget has just run out, the timer runs already. If its next period
 * has begun, it is replenished at once, and has a deadline that no interrupt has given it.
 */
PROBE_INLINE void probe_note_late_yield(struct probe_cpu *state)
{
	struct probe_dl_owner owner;
	struct task_struct *task;

	if (!PROBE_RARELY(state->sched.deadline) || !probe_takes_facts(state))
		return;
	task = probe_current();
	if (!state->sched.has_told_yield && probe_policy(task) == ST_POLICY_DEADLINE &&
	    !task->__state) {
		if (probe_find_dl_owner(&task->dl.dl_timer, &owner) && owner.has_yielded)
			probe_tell_yield(state, task, task->dl.dl_timer._softexpires);
		else if (state->sched.deadline != task->dl.deadline)
			probe_tell_yield(state, task, 0);
	}
	state->sched.has_told_yield = false;
	probe_note_deadline(state, task);
}

/* migration/N calls itself SCHED_FIFO, but belongs to a class of its own above all others. */
PROBE_INLINE bool probe_is_stopper(struct task_struct *task)
{
	const char *name = task->comm;

	return task->flags & PROBE_PF_KTHREAD && name[0] == 'm' && name[1] == 'i' &&
	       name[2] == 'g' && name[9] == '/';
}

PROBE_INLINE bool probe_has_fixed_priority(struct task_struct *task)
{
	return task->prio >= 0 && task->prio < PROBE_FIRST_NORMAL_PRIORITY &&
	       !probe_is_stopper(task);
}

/* Comes before the records of a switch. */
PROBE_INLINE void probe_facts_on_switch(struct probe_cpu *state, struct task_struct *prev,
					bool prev_is_ready, struct task_struct *next)
{
	struct probe_sched *sched = &state->sched;

	sched->has_woken = false;
	sched->softirq.id = 0;
	sched->deadline = 0;
	if (!PROBE_RARELY(probe_task_type(prev) == FT_TASK_REAL_TIME ||
			  probe_task_type(next) == FT_TASK_REAL_TIME) ||
	    !probe_wants_facts())
		return;
	probe_note_deadline(state, next);
	if (probe_policy(prev) == ST_POLICY_DEADLINE)
		probe_tell_reservation(prev);
	if (sched->is_throttled ? !probe_has_fixed_priority(next) :
				  !(prev_is_ready && probe_has_fixed_priority(prev) &&
				    next->prio >= PROBE_FIRST_NORMAL_PRIORITY))
		return;
	sched->is_throttled = !sched->is_throttled;
	probe_fact(sched->is_throttled ? ST_THROTTLE : ST_REPLENISH, 0, ST_THROTTLE_CPU, 0);
}

/* Timers. */

PROBE_INLINE __s64 probe_timer_expiry_ns(struct hrtimer *timer)
{
	return timer->_softexpires - timer->base->offset;
}

#define PROBE_SYMBOL_SIZE 16

PROBE_INLINE bool probe_symbol_is(const char *symbol, const char *name)
{
	for (int i = 0; i < PROBE_SYMBOL_SIZE - 1 && name[i]; i++)
		if (symbol[i] != name[i])
			return false;
	return true;
}

/*
 * The addresses of the kernel's functions may be hidden from the recorder,
 * but their names are not hidden from a probe. Finding one takes microseconds, so each CPU does
 * that once for each function.
 */
PROBE_INLINE enum st_timer_kind probe_timer_kind(struct probe_timer_kinds *known, __u64 function)
{
	enum st_timer_kind kind = ST_TIMER_FOREIGN;
	char symbol[PROBE_SYMBOL_SIZE] = { 0 };
	__u32 place;

	for (place = 0; place < PROBE_TIMER_FUNCTIONS; place++)
		if (known->functions[place] == function)
			return (enum st_timer_kind)known->kinds[place];
	probe_read_symbol(symbol, sizeof(symbol), function);
	if (probe_symbol_is(symbol, "hrtimer_wakeup"))
		kind = ST_TIMER_SLEEP;
	else if (probe_symbol_is(symbol, "timerfd_tmrproc"))
		kind = ST_TIMER_FD;
	else if (probe_symbol_is(symbol, "posix_timer_fn"))
		kind = ST_TIMER_POSIX;
	else if (probe_symbol_is(symbol, "it_real_fn"))
		kind = ST_TIMER_ITIMER;
	place = known->count++ % PROBE_TIMER_FUNCTIONS;
	known->functions[place] = function;
	known->kinds[place] = kind;
	return kind;
}

/* Writes a TIMER_SET or TIMER_FIRED, and returns true, if the timer is one of the thread's own. */
PROBE_FUNCTION int probe_tell_timer(__u32 type, __u32 pid, const struct probe_expiry *expiry)
{
	struct probe_cpu *state = probe_cpu(probe_this_cpu());
	enum st_timer_kind kind;
	__u64 interval;
	__u32 detail;

	if (!state || !expiry)
		return false;
	kind = probe_timer_kind(&state->timer_kinds, expiry->function);
	if (kind == ST_TIMER_FOREIGN)
		return false;
	/* A hash, so that a capture gives away no address of the kernel. */
	detail = st_make_detail(
		kind, kind == ST_TIMER_SLEEP ? 0 : expiry->timer * 0x9e3779b97f4a7c15ULL >> 52);
	interval = kind == ST_TIMER_SLEEP ? 0 : probe_timer_interval(expiry->timer, kind);
	if (interval)
		probe_fact(ST_TIMER_INTERVAL, pid, detail, interval);
	probe_fact(type, pid, detail, expiry->due > 0 ? expiry->due : 0);
	return true;
}

PROBE_INLINE struct probe_expiry probe_expiry_of(struct hrtimer *timer)
{
	return (struct probe_expiry){ (unsigned long)timer, probe_timer_function(timer),
				      probe_timer_expiry_ns(timer), probe_current()->pid };
}

/* @type is TIMER_SET, or TIMER_FIRED for a timer that the kernel finds due as it is set. */
PROBE_INLINE void probe_facts_on_timer_start(enum st_type type, struct hrtimer *timer)
{
	struct probe_cpu *state = probe_cpu(probe_this_cpu());
	struct task_struct *task = probe_current();
	struct probe_dl_owner owner;
	struct probe_expiry expiry;

	if (!probe_takes_facts(state))
		return;
	if (probe_is_replenishment(timer, &owner)) {
		if (owner.has_yielded && owner.pid == (__u32)task->pid)
			probe_tell_yield(state, task, probe_timer_expiry_ns(timer));
		else
			probe_fact(ST_THROTTLE, owner.pid, ST_THROTTLE_BUDGET,
				   probe_timer_expiry_ns(timer));
	} else if (probe_policy(task) != ST_POLICY_OTHER && !state->sched.hardirq.id &&
		   !state->sched.softirq.id && !(task->__state & PROBE_TASK_IN_KERNEL_WAIT)) {
		expiry = probe_expiry_of(timer);
		probe_tell_timer(type, task->pid, &expiry);
	}
}

PROBE_INLINE void probe_facts_on_timer_entry(struct probe_cpu *state, struct hrtimer *timer)
{
	struct probe_dl_owner owner;

	if (!probe_takes_facts(state))
		return;
	*(timer->is_soft ? &state->sched.soft_expiry : &state->sched.hard_expiry) =
		probe_expiry_of(timer);
	if (probe_is_replenishment(timer, &owner)) {
		probe_fact(ST_REPLENISH, owner.pid, ST_THROTTLE_BUDGET,
			   probe_timer_expiry_ns(timer));
		state->sched.has_woken = true;
	}
}

PROBE_INLINE void probe_facts_on_timer_exit(struct probe_cpu *state, __u64 timer)
{
	if (state->sched.hard_expiry.timer == timer)
		state->sched.hard_expiry.timer = 0;
	else if (state->sched.soft_expiry.timer == timer)
		state->sched.soft_expiry.timer = 0;
}

PROBE_INLINE void probe_facts_on_waking(struct probe_cpu *state, struct task_struct *task)
{
	const struct probe_sched *sched = &state->sched;
	__u32 waker = probe_current()->pid;
	struct probe_expiry expiry;

	if (!probe_takes_facts(state) || probe_policy(task) == ST_POLICY_OTHER)
		return;
	expiry = sched->hard_expiry.timer || sched->hardirq.id ? sched->hard_expiry :
								 sched->soft_expiry;
	/* On PREEMPT_RT, other tasks can run in the middle of a soft timer. */
	if (!expiry.timer || expiry.runner != waker || task->__state & PROBE_TASK_IN_KERNEL_WAIT ||
	    !probe_tell_timer(ST_TIMER_FIRED, task->pid, &expiry))
		probe_fact(ST_WAKING, task->pid, probe_introduce_handler(), waker);
}

#endif
