// SPDX-License-Identifier: GPL-2.0-only
/* Writes for each of ftrace's events what <preen/sched_record.h> says a probe would have. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "input/formats/ftrace_timers.h"

#define FIRST_NORMAL_PRIORITY 100
#define NOBODY UINT32_MAX
/* No event tells a kernel thread from a user's. These are the ones of real-time priority. */
#define KERNEL_THREADS \
	"@(@(migration|irq|irq_work|ktimers|ktimersoftd|ksoftirqd|rcu?|rcuo?|idle_inject|watchdog|posixcputmr|cpuhp)/[0-9]*|rcu_*|sugov:*|watchdogd|psimon|card[0-9]-crtc*|spi+([0-9]))"

struct traced_thread {
	char name[ST_NAME_SIZE];
	bool is_named; /* in the records */
	bool is_kernel_thread;
	bool is_real_time, is_deadline; /* by its own priority, when that was last seen */
	bool is_boosted;
	bool is_in_kernel_wait;
	int16_t own_priority; /* while it is boosted */
};

struct running_handler {
	uint32_t id; /* 0 if there is none */
	int64_t began;
};

struct running_timer {
	uint64_t address; /* 0 if there is none */
	unsigned int kind;
	int64_t due; /* 0 if unknown */
	uint32_t runner;
};

struct traced_cpu {
	uint32_t current; /* as the latest event has it */
	uint32_t arrived; /* as the latest switch has it */
	int64_t arrived_until; /* the latest event that showed that task */
	int64_t last_loss;
	int64_t yielded_at; /* 0 unless a yield has yet to start its replenishment timer */
	uint32_t yielder;
	bool is_throttled;
	struct running_handler hardirq, softirq;
	struct running_timer hard_timer, soft_timer, last_start;
	uint32_t told_handler;
	char handler_name[sizeof(((struct ftrace_event *)0)->handler_name)];
};

struct translator {
	FILE *out; /* NULL in the first pass */
	struct ftrace_findings *findings;
	struct ftrace_timers timers;
	struct traced_thread *threads; /* by pid; only the pages that are used take memory */
	struct traced_cpu cpus[FT_MAX_CPUS];
	bool has_timer_interrupt; /* some timer ran inside a handler that the trace shows */
	const struct ftrace_event *event;
	struct traced_cpu *cpu; /* the event's */
};

static void put(struct translator *to, const struct st_record *record)
{
	if (to->out)
		fwrite_unlocked(record, sizeof(*record), 1, to->out);
}

static void put_fact_at(struct translator *to, int64_t time, enum st_type type, uint32_t pid,
			uint32_t detail, uint64_t word)
{
	put(to, &(struct st_record){ type, to->event->cpu, pid, st_make_fact_job(pid, detail),
				     .time = time, .word = word });
}

static void put_fact(struct translator *to, enum st_type type, uint32_t pid, uint32_t detail,
		     uint64_t word)
{
	put_fact_at(to, to->event->time, type, pid, detail, word);
}

/* Threads. */

static struct traced_thread *meet(struct translator *to, const struct ftrace_task *task)
{
	struct traced_thread *thread = &to->threads[task->pid];
	int priority;

	if (memcmp(thread->name, task->name, sizeof(thread->name)) != 0) {
		memcpy(thread->name, task->name, sizeof(thread->name));
		thread->is_named = false;
		thread->is_kernel_thread = !fnmatch(KERNEL_THREADS, task->name, FNM_EXTMATCH);
	}
	thread->is_boosted &= task->priority < thread->own_priority;
	priority = thread->is_boosted ? thread->own_priority : task->priority;
	thread->is_real_time =
		task->pid && !thread->is_kernel_thread && priority < FIRST_NORMAL_PRIORITY;
	thread->is_deadline = thread->is_real_time && priority < 0;
	return thread;
}

/* SCHED_RR looks like SCHED_FIFO. */
static enum st_policy policy_of(const struct translator *to, const struct traced_thread *thread)
{
	if (!to->findings->has[FTRACE_WAKEUP] && !to->findings->has[FTRACE_WAKING])
		return ST_POLICY_UNKNOWN;
	if (!thread->is_real_time)
		return ST_POLICY_OTHER;
	return thread->is_deadline ? ST_POLICY_DEADLINE : ST_POLICY_FIFO;
}

static void put_task(struct translator *to, enum st_type type, unsigned int cpu,
		     const struct ftrace_task *task, enum st_state state)
{
	struct traced_thread *thread = meet(to, task);
	struct st_record record = { .type = ST_NAME, .cpu = cpu, .pid = task->pid };

	if (!task->pid)
		return;
	memcpy(record.name, task->name, sizeof(record.name));
	if (!thread->is_named)
		put(to, &record);
	thread->is_named = true;
	record.type = type;
	record.time = to->event->time;
	record.word = st_make_task_word(task->pid, 0, task->priority, state, policy_of(to, thread));
	put(to, &record);
}

/* The event comes before the change, and the task in it has the old priority. */
static void on_inherit(struct translator *to)
{
	const struct ftrace_event *event = to->event;
	struct traced_thread *thread = meet(to, &event->task);

	if (!thread->is_boosted)
		thread->own_priority = (int16_t)event->task.priority;
	thread->is_boosted = event->inherited_priority < thread->own_priority;
}

/* Interrupts. */

static struct running_handler *handler_for(struct traced_cpu *cpu, uint32_t id)
{
	return st_detail_kind(id) == ST_HANDLER_SOFTIRQ ? &cpu->softirq : &cpu->hardirq;
}

static void name_handler(struct translator *to)
{
	const struct ftrace_event *event = to->event;
	struct traced_cpu *cpu = to->cpu;

	if (cpu->told_handler == event->handler && !strcmp(cpu->handler_name, event->handler_name))
		return;
	cpu->told_handler = event->handler;
	memcpy(cpu->handler_name, event->handler_name, sizeof(cpu->handler_name));
	for (size_t piece = 0; piece < ST_IRQ_NAME_PIECES; piece++) {
		uint64_t word;

		memcpy(&word, event->handler_name + piece * sizeof(word), sizeof(word));
		if (word || !piece)
			put_fact(to, ST_IRQ_NAME, 0,
				 st_make_irq_piece(st_detail_number(event->handler), piece),
				 le64toh(word));
	}
}

static void on_handler_entry(struct translator *to)
{
	const struct ftrace_event *event = to->event;
	unsigned int kind = st_detail_kind(event->handler);

	/* A kernel thread that runs softirqs is a task like any other. */
	if (kind == ST_HANDLER_SOFTIRQ && to->threads[event->pid].is_kernel_thread)
		return;
	if (kind == ST_HANDLER_DEVICE)
		name_handler(to);
	*handler_for(to->cpu, event->handler) =
		(struct running_handler){ event->handler, event->time };
}

static void on_handler_exit(struct translator *to)
{
	struct running_handler *handler = handler_for(to->cpu, to->event->handler);

	if (handler->id == to->event->handler)
		put_fact(to, ST_INTERRUPT, 0, handler->id, to->event->time - handler->began);
	handler->id = 0;
}

/* Timers. */

static void put_timer(struct translator *to, enum st_type type, uint32_t pid,
		      const struct running_timer *timer)
{
	uint32_t detail =
		st_make_detail(timer->kind, ftrace_timer_at(&to->timers, timer->address)->number);
	uint64_t interval = timer->kind == ST_TIMER_SLEEP ?
				    0 :
				    ftrace_timer_interval(&to->timers, timer->address, pid);

	if (interval)
		put_fact(to, ST_TIMER_INTERVAL, pid, detail, interval);
	put_fact(to, type, pid, detail, timer->due);
}

/* A yield that starts no timer came so late that its thread went on at once. */
static void end_yield(struct translator *to)
{
	if (to->cpu->yielded_at && to->threads[to->cpu->yielder].is_deadline)
		put_fact_at(to, to->cpu->yielded_at, ST_THROTTLE, to->cpu->yielder,
			    ST_THROTTLE_YIELD, 0);
	to->cpu->yielded_at = 0;
}

static void on_yield(struct translator *to)
{
	if (!ftrace_has_timers(to->findings) || !to->findings->has[FTRACE_YIELD_RETURN])
		return;
	to->cpu->yielded_at = to->event->time;
	to->cpu->yielder = to->event->pid;
}

/* The servers that run normal tasks have such timers too, and any task may start those. */
static void start_replenishment(struct translator *to, int64_t due)
{
	const struct ftrace_event *event = to->event;
	struct ftrace_timer *timer = ftrace_timer_at(&to->timers, event->timer);
	/* A thread can take this policy and yield with no switch between, which would show it. */
	bool is_deadline = to->threads[event->pid].is_deadline ||
			   (to->cpu->yielded_at && timer->yielder == event->pid);
	bool is_yield = is_deadline && to->cpu->yielded_at;
	uint64_t period;

	timer->is_shared |= !is_deadline && to->cpu->arrived == event->pid;
	if (is_yield && !event->in_hardirq)
		timer->yielder = event->pid;
	period = ftrace_timer_note_yield(&to->timers, event, is_yield);
	timer->owner =
		is_deadline && (timer->yielder == event->pid || !timer->is_shared) ? event->pid : 0;
	if (!timer->owner)
		return;
	/* No event has its deadline, which is most often its period. */
	if (period && is_yield) {
		put_fact(to, ST_DL_PARAM, timer->owner, ST_DL_DEADLINE, period);
		put_fact(to, ST_DL_PARAM, timer->owner, ST_DL_PERIOD, period);
	}
	put_fact(to, ST_THROTTLE, timer->owner, is_yield ? ST_THROTTLE_YIELD : ST_THROTTLE_BUDGET,
		 due);
	to->cpu->yielded_at = 0;
}

static void on_timer_start(struct translator *to)
{
	const struct ftrace_event *event = to->event;
	struct traced_thread *thread = &to->threads[event->pid];
	int64_t due = ftrace_timer_start(&to->timers, event);

	to->cpu->last_start.address = 0;
	if (due && event->timer_kind == FTRACE_REPLENISHMENT) {
		start_replenishment(to, due);
	} else if (due && thread->is_real_time && !event->in_hardirq && !event->in_softirq) {
		to->cpu->last_start =
			(struct running_timer){ event->timer, event->timer_kind, due, event->pid };
		put_timer(to, ST_TIMER_SET, event->pid, &to->cpu->last_start);
	}
}

static void on_timer_overdue(struct translator *to)
{
	if (to->cpu->last_start.address && to->cpu->last_start.address == to->event->timer)
		put_timer(to, ST_TIMER_FIRED, to->cpu->last_start.runner, &to->cpu->last_start);
}

/* Hard timers run in the interrupt, and the others in a softirq. */
static struct running_timer *timer_in_context(struct translator *to)
{
	return to->event->in_hardirq ? &to->cpu->hard_timer : &to->cpu->soft_timer;
}

static void on_timer_entry(struct translator *to)
{
	const struct ftrace_event *event = to->event;
	int64_t due = ftrace_timer_expire(&to->timers, event, to->cpu->last_loss);
	uint32_t owner = 0;

	to->has_timer_interrupt |= to->cpu->hardirq.id != 0;
	if (event->timer_kind == FTRACE_REPLENISHMENT)
		owner = ftrace_timer_at(&to->timers, event->timer)->owner;
	else if (event->timer_kind != ST_TIMER_FOREIGN)
		*timer_in_context(to) =
			(struct running_timer){ event->timer, event->timer_kind, due, event->pid };
	if (owner && due)
		put_fact(to, ST_REPLENISH, owner, ST_THROTTLE_BUDGET, due);
}

/* Wake-ups. */

/* Returns false if no timer of the thread's own is what wakes it. */
static bool wake_by_timer(struct translator *to, struct traced_thread *thread)
{
	const struct running_timer *timer = timer_in_context(to);

	/* On PREEMPT_RT, other tasks can run in the middle of a soft timer. */
	if (!timer->address || timer->runner != to->event->pid || thread->is_in_kernel_wait)
		return false;
	put_timer(to, ST_TIMER_FIRED, to->event->task.pid, timer);
	return true;
}

static void on_waking(struct translator *to)
{
	const struct ftrace_event *event = to->event;
	struct traced_thread *thread = meet(to, &event->task);
	uint32_t handler = event->in_hardirq ? to->cpu->hardirq.id : to->cpu->softirq.id;
	bool is_interrupted = event->in_hardirq ||
			      (event->in_softirq && !to->threads[event->pid].is_kernel_thread);

	if (!thread->is_real_time || wake_by_timer(to, thread))
		return;
	/* sched_wakeup may come from the woken task's CPU, so it does not show the waker. */
	if (event->type == FTRACE_WAKING && (handler || !is_interrupted))
		put_fact(to, ST_WAKING, event->task.pid, handler, event->pid);
}

/* A task that is still on its CPU never blocked. */
static void on_wakeup(struct translator *to)
{
	const struct ftrace_event *event = to->event;

	if (event->type == FTRACE_WAKEUP_NEW)
		to->threads[event->task.pid] = (struct traced_thread){ 0 };
	if (to->cpus[event->target_cpu].current != event->task.pid)
		put_task(to, ST_RESUME, event->target_cpu, &event->task, ST_STATE_RUNNABLE);
}

/* Either of the two events of a wake-up stands in for the other, where a trace has only one. */
static void on_wake(struct translator *to)
{
	const bool *has = to->findings->has;

	if (to->event->type == FTRACE_WAKING || !has[FTRACE_WAKING])
		on_waking(to);
	if (to->event->type == FTRACE_WAKEUP || !has[FTRACE_WAKEUP])
		on_wakeup(to);
}

/* Switches and loss. */

static void forget_cpu(struct traced_cpu *cpu, int64_t time)
{
	*cpu = (struct traced_cpu){ .current = NOBODY,
				    .arrived = NOBODY,
				    .last_loss = time,
				    .is_throttled = cpu->is_throttled };
}

/* A filter, or the kernel, has left switches out without a mark. */
static void mark_gap(struct translator *to)
{
	int64_t time = to->event->time, last_seen = to->cpu->arrived_until;

	put_fact_at(to, last_seen + (last_seen < time), ST_LOSS_BEGIN, 0, 0, 0);
	put_fact(to, ST_LOSS_END, 0, 0, 0);
	to->findings->gaps += to->out != NULL;
	to->findings->cpus[to->event->cpu].loss_possible = true;
	forget_cpu(to->cpu, time);
}

/* migration/N has a real-time priority, but belongs to a class above all others. */
static bool has_fixed_priority(const struct ftrace_task *task)
{
	return task->priority >= 0 && task->priority < FIRST_NORMAL_PRIORITY &&
	       fnmatch("migration/*", task->name, 0);
}

static void notice_throttling(struct translator *to, bool is_ready)
{
	const struct ftrace_event *event = to->event;
	struct traced_cpu *cpu = to->cpu;

	if (cpu->is_throttled ? !has_fixed_priority(&event->next) :
				!is_ready || !has_fixed_priority(&event->task) ||
					event->next.priority < FIRST_NORMAL_PRIORITY)
		return;
	cpu->is_throttled = !cpu->is_throttled;
	put_fact(to, cpu->is_throttled ? ST_THROTTLE : ST_REPLENISH, 0, ST_THROTTLE_CPU, 0);
}

static void on_switch(struct translator *to)
{
	const struct ftrace_event *event = to->event;
	struct traced_thread *thread = &to->threads[event->task.pid];
	enum st_state state = event->state;
	bool is_ready = state == ST_STATE_RUNNABLE || state == ST_STATE_PREEMPTED;
	bool is_dead = st_state_is_dead(state);

	if (to->cpu->arrived != NOBODY && to->cpu->arrived != event->task.pid)
		mark_gap(to);
	end_yield(to);
	notice_throttling(to, is_ready);
	if (!is_ready && !is_dead)
		put_task(to, ST_BLOCK, event->cpu, &event->task, state);
	put_task(to, ST_SWITCH_AWAY, event->cpu, &event->task, state);
	thread->is_in_kernel_wait = state == ST_STATE_UNINTERRUPTIBLE;
	if (is_dead)
		*thread = (struct traced_thread){ 0 };
	put_task(to, ST_SWITCH_TO, event->cpu, &event->next, ST_STATE_RUNNABLE);
	to->threads[event->next.pid].is_in_kernel_wait = false;
	to->cpu->current = to->cpu->arrived = event->next.pid;
	to->cpu->arrived_until = event->time;
	to->cpu->softirq.id = 0;
}

static void on_loss(struct translator *to)
{
	const struct ftrace_event *event = to->event;
	bool is_end = event->type == FTRACE_LOSS_END;

	put_fact(to, is_end ? ST_LOSS_END : ST_LOSS_BEGIN, 0, 0, is_end ? event->lost : 0);
	forget_cpu(to->cpu, event->time);
}

static void on_timer_exit(struct translator *to)
{
	timer_in_context(to)->address = 0;
}

static void translate(void *context, const struct ftrace_event *event)
{
	static void (*const handlers[FTRACE_TYPES])(struct translator *) = {
		[FTRACE_SWITCH] = on_switch,
		[FTRACE_WAKING] = on_wake,
		[FTRACE_WAKEUP] = on_wake,
		[FTRACE_WAKEUP_NEW] = on_wakeup,
		[FTRACE_INHERIT] = on_inherit,
		[FTRACE_YIELD] = on_yield,
		[FTRACE_YIELD_RETURN] = end_yield,
		[FTRACE_TIMER_START] = on_timer_start,
		[FTRACE_TIMER_OVERDUE] = on_timer_overdue,
		[FTRACE_TIMER_ENTRY] = on_timer_entry,
		[FTRACE_TIMER_EXIT] = on_timer_exit,
		[FTRACE_HANDLER_ENTRY] = on_handler_entry,
		[FTRACE_HANDLER_EXIT] = on_handler_exit,
		[FTRACE_LOSS_BEGIN] = on_loss,
		[FTRACE_LOSS_END] = on_loss,
	};
	struct translator *to = context;

	if (event->type >= FTRACE_TIMER_START && event->type <= FTRACE_TIMER_EXIT &&
	    !ftrace_has_timers(to->findings))
		return;
	to->event = event;
	to->cpu = &to->cpus[event->cpu];
	to->cpu->current = event->pid;
	if (event->pid == to->cpu->arrived)
		to->cpu->arrived_until = event->time;
	handlers[event->type](to);
}

static void run_pass(struct translator *to, struct ftrace_file *file, FILE *out)
{
	to->out = out;
	to->threads = ftrace_allocate(sizeof(*to->threads) << ST_PID_BITS);
	memset(to->cpus, 0, sizeof(to->cpus));
	for (int cpu = 0; cpu < FT_MAX_CPUS; cpu++)
		forget_cpu(&to->cpus[cpu], 0);
	ftrace_timers_begin_pass(&to->timers, to->findings->clock);
	ftrace_scan(file, translate, to);
	free(to->threads);
}

void ftrace_convert(int fd, FILE *out, struct ftrace_findings *findings)
{
	struct ftrace_file *file = ftrace_open(fd, findings);
	struct translator translator = { .findings = findings };

	if (!file)
		return;
	if (ftrace_has_timers(findings))
		run_pass(&translator, file, NULL);
	run_pass(&translator, file, out);
	/* On other machines than x86, the timer's interrupt is a device's. */
	if (ftrace_has_timers(findings) && findings->has[FTRACE_HANDLER_ENTRY] &&
	    !translator.has_timer_interrupt)
		ftrace_add_missing(findings, "local_timer_entry local_timer_exit");
	findings->is_finished = !fflush(out) && !ferror(out);
}
