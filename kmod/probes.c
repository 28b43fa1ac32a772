// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs <preen/probe.h> in the kernel. Every probe has preemption off, which is what lets a
 * buffer go after an RCU grace period.
 */
#include "compat.h"

#include <linux/alarmtimer.h>
#include <linux/interrupt.h>
#include <linux/posix-timers.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include <asm/local64.h>

#include <preen/probe.h>

#include "clock.h"
#include "probes.h"

/* A kprobe's address lies behind the landing pad that a function may begin with. */
#define LANDING_PAD_SIZE 8

struct probe_settings probe_settings __read_mostly;

PROBE_INLINE bool probe_wants(unsigned int event)
{
	return READ_ONCE(probe_settings.wanted[event]);
}

PROBE_INLINE struct probe_cpu *probe_cpu(__u32 cpu)
{
	return cpu < FT_MAX_CPUS ? probe_settings.cpus[cpu] : NULL;
}

PROBE_INLINE __u32 probe_this_cpu(void)
{
	return smp_processor_id();
}

PROBE_INLINE void *probe_slot(struct probe_ring *ring, enum probe_stream stream, __u32 index)
{
	/* The caller has seen a capacity, which buffer_open() stores after the slots. */
	smp_rmb();
	return (char *)(unsigned long)ring->slots + index * probe_record_size(stream);
}

PROBE_INLINE __u64 probe_clock(void)
{
	return clock_read();
}

PROBE_INLINE bool probe_clock_may_tie(void)
{
	return static_branch_unlikely(&clock_is_slow);
}

PROBE_INLINE __u64 probe_monotonic_ns(void)
{
	return ktime_get_mono_fast_ns();
}

PROBE_INLINE struct task_struct *probe_current(void)
{
	return current;
}

PROBE_INLINE __u32 probe_task_cpu(struct task_struct *task)
{
	return task_cpu(task);
}

PROBE_INLINE bool probe_task_is_on_cpu(struct task_struct *task)
{
#ifdef CONFIG_SMP
	return READ_ONCE(task->on_cpu);
#else
	return task == current;
#endif
}

PROBE_INLINE bool probe_timer_is_tick(struct hrtimer *timer)
{
	return probe_settings.in_tick_function - (unsigned long)timer->function <= LANDING_PAD_SIZE;
}

PROBE_INLINE __u64 probe_timer_function(struct hrtimer *timer)
{
	return (unsigned long)timer->function;
}

/* How the private struct timerfd_ctx of fs/timerfd.c begins. */
struct timerfd_start {
	union {
		struct hrtimer timer;
		struct alarm alarm;
	};
	ktime_t interval;
};

PROBE_INLINE __u64 probe_timer_interval(__u64 address, enum st_timer_kind kind)
{
	struct hrtimer *timer = (struct hrtimer *)(unsigned long)address;

	if (kind == ST_TIMER_FD)
		return container_of(timer, struct timerfd_start, timer)->interval;
#ifdef CONFIG_POSIX_TIMERS
	if (kind == ST_TIMER_POSIX)
		return container_of(timer, struct k_itimer, it.real.timer)->it_interval;
	return container_of(timer, struct signal_struct, real_timer)->it_real_incr;
#else
	return 0;
#endif
}

PROBE_INLINE bool probe_find_dl_owner(struct hrtimer *timer, struct probe_dl_owner *owner)
{
	struct task_struct *task = container_of(timer, struct task_struct, dl.dl_timer);

	if (is_deadline_server(&task->dl))
		return false;
	*owner = (struct probe_dl_owner){ task->pid, task->policy, task->flags,
					  task->dl.dl_yielded };
	return true;
}

PROBE_INLINE void probe_read_text(char *text, __u32 size, __u64 address)
{
	snprintf(text, size, "%s", (const char *)(unsigned long)address);
}

PROBE_INLINE void probe_read_symbol(char *text, __u32 size, __u64 address)
{
	snprintf(text, size, "%ps", (void *)(unsigned long)address);
}

PROBE_INLINE bool probe_swap(enum probe_stream stream, __u64 *word, __u64 from, __u64 to)
{
	if (stream == PROBE_CPU)
		return local64_cmpxchg((local64_t *)word, from, to) == from;
	return atomic64_cmpxchg((atomic64_t *)word, from, to) == from;
}

PROBE_INLINE void probe_add(enum probe_stream stream, __u64 *word, __u64 amount)
{
	if (stream == PROBE_CPU)
		local64_add(amount, (local64_t *)word);
	else
		atomic64_add(amount, (atomic64_t *)word);
}

PROBE_INLINE void probe_publish(__u32 *word, __u32 value)
{
	smp_store_release(word, value);
}

static void on_sched_entry_tp(void *unused)
{
	probe_on_schedule();
}

static void on_rcu_utilization(void *unused, const char *text)
{
	probe_on_rcu_utilization(text);
}

static void on_sched_switch(void *unused, bool preempted, struct task_struct *prev,
			    struct task_struct *next, unsigned int prev_state)
{
	probe_on_switch(preempted, prev, next, switch_state(prev, prev_state));
}

static void on_sched_exit_tp(void *unused, bool switched)
{
	if (switched)
		probe_on_switched();
	else
		probe_on_no_switch();
}

int on_finish_task_switch(struct kprobe *kprobe, struct pt_regs *registers)
{
	probe_on_switched();
	return 0;
}

static void on_sched_waking(void *unused, struct task_struct *task)
{
	probe_on_waking(task);
}

static void on_sched_wakeup_new(void *unused, struct task_struct *task)
{
	probe_on_wakeup(task, true);
}

static void on_sched_wakeup(void *unused, struct task_struct *task)
{
	probe_on_wakeup(task, false);
}

static void on_hrtimer_start(void *unused, struct hrtimer *timer)
{
	probe_on_timer_start(probe_cpu(probe_this_cpu()), timer);
}

static void on_hrtimer_start_expired(void *unused, struct hrtimer *timer)
{
	probe_on_timer_start_expired(timer);
}

/* PREEMPT_RT runs timers and interrupt handlers in threads, and tracepoints can be preemptible. */
#define UNPREEMPTED(call)                  \
	do {                               \
		preempt_disable_notrace(); \
		call;                      \
		preempt_enable_notrace();  \
	} while (0)

static void on_sched_process_exec(void *unused)
{
	UNPREEMPTED(probe_on_exec());
}

static void on_hrtimer_expire_entry(void *unused, struct hrtimer *timer)
{
	UNPREEMPTED(probe_on_timer_entry(timer));
}

static void on_hrtimer_expire_exit(void *unused, struct hrtimer *timer)
{
	UNPREEMPTED(probe_on_timer_exit(timer));
}

static void on_csd_function_entry(void *unused, void *function, void *csd)
{
	probe_on_call_entry(csd);
}

static void on_csd_function_exit(void *unused, void *function, void *csd)
{
	probe_on_call_exit(csd);
}

static void on_ipi_send_cpu(void *unused, unsigned int cpu, unsigned long caller, void *callback)
{
	UNPREEMPTED(probe_on_ipi_send(cpu, callback));
}

static void on_ipi_send_cpumask(void *unused, const struct cpumask *cpus, unsigned long caller,
				void *callback)
{
	unsigned int cpu;

	for_each_cpu(cpu, cpus)
		on_ipi_send_cpu(unused, cpu, caller, callback);
}

static void on_softirq_entry(void *unused, unsigned int number)
{
	UNPREEMPTED(probe_on_softirq_entry(number));
}

static void on_softirq_exit(void *unused, unsigned int number)
{
	UNPREEMPTED(probe_on_handler_exit(st_make_detail(ST_HANDLER_SOFTIRQ, number)));
}

static void on_irq_handler_entry(void *unused, int irq, struct irqaction *action)
{
	probe_on_interrupt(0);
	probe_on_handler_entry(st_make_detail(ST_HANDLER_DEVICE, irq), (unsigned long)action->name);
}

static void on_irq_handler_exit(void *unused, int irq)
{
	probe_on_handler_exit(st_make_detail(ST_HANDLER_DEVICE, irq));
}

static void on_nmi_handler(void *unused)
{
	probe_on_interrupt(0);
}

#define VECTOR_FUNCTIONS(stem, vector, ipi)                                           \
	static void on_##stem##_entry(void *unused)                                   \
	{                                                                             \
		probe_on_interrupt(ipi);                                              \
		probe_on_handler_entry(st_make_detail(ST_HANDLER_VECTOR, vector), 0); \
	}                                                                             \
	static void on_##stem##_exit(void *unused)                                    \
	{                                                                             \
		probe_on_handler_exit(st_make_detail(ST_HANDLER_VECTOR, vector));     \
	}
PROBE_VECTORS(VECTOR_FUNCTIONS)

#define PROBE(name, hooks) { #name, on_##name, hooks },
#define VECTOR_PROBES(stem, vector, ipi) PROBE_VECTOR_ROWS(PROBE, stem, ipi)

struct tracepoint_probe tracepoint_probes[] = {
	PROBE_TRACEPOINTS(PROBE) PROBE_VECTORS(VECTOR_PROBES){},
};

static void on_start(void *unused)
{
	probe_note_running_task();
}

static bool has_had_no_switch(int cpu, void *unused)
{
	const struct probe_cpu *state = probe_cpu(cpu);

	return state && READ_ONCE(state->rings[PROBE_SCHED].capacity) &&
	       !READ_ONCE(state->sched.task);
}

void probes_note_running_tasks(void)
{
	if (probe_wants(ST_EVENT_SWITCH_TO) && probe_wants(ST_EVENT_SWITCH_AWAY))
		on_each_cpu_cond(has_had_no_switch, on_start, NULL, true);
}

void probes_add_record(const struct ft_record *record)
{
	struct probe_note note = { get_cpu(), record->event, ft_pid(record), ft_task_type(record) };
	struct probe_cpu *state = probe_cpu(note.cpu);

	if (state)
		probe_put(state, note, ft_time(record));
	put_cpu();
}

#define TRIAL_RECORDS 64
#define TRIAL_BATCHES 32

struct trial {
	struct probe_ring ring;
	struct ft_record slots[TRIAL_RECORDS];
};

static noinline void write_trial_record(struct probe_ring *ring)
{
	struct probe_note note = probe_note(probe_this_cpu(), FT_CXS, probe_current());

	probe_try_at(ring, PROBE_READ(ring->claim), 0, note, probe_clock());
}

/* The quickest batch counts, since an interrupt can only slow one. */
int probes_measure_cost(__u64 *ps)
{
	struct trial *trial = kmalloc(sizeof(*trial), GFP_KERNEL);
	u64 quickest = U64_MAX;

	if (!trial)
		return -ENOMEM;
	for (int batch = 0; batch < TRIAL_BATCHES; batch++) {
		u64 start;

		trial->ring = (struct probe_ring){ .slots = (unsigned long)trial->slots,
						   .capacity = TRIAL_RECORDS };
		preempt_disable();
		start = ktime_get_ns();
		for (int i = 0; i < TRIAL_RECORDS; i++)
			write_trial_record(&trial->ring);
		quickest = min(quickest, ktime_get_ns() - start);
		preempt_enable();
	}
	kfree(trial);
	*ps = quickest * 1000 / TRIAL_RECORDS;
	return 0;
}
