/* SPDX-License-Identifier: GPL-2.0-only */
/* Which places in a stock kernel each event needs. */
#ifndef PREEN_PROBE_HOOKS_H
#define PREEN_PROBE_HOOKS_H

#include <preen/events.h>
#include <preen/sched_record.h>

enum probe_hook {
	PROBE_HOOK_SCHEDULE = 1 << 0,
	PROBE_HOOK_SWITCH = 1 << 1,
	PROBE_HOOK_SWITCHED = 1 << 2, /* before 6.15, a kprobe on finish_task_switch */
	PROBE_HOOK_NO_SWITCH = 1 << 3, /* nothing before 6.15: SCHED can do without */
	PROBE_HOOK_WAKING = 1 << 4,
	PROBE_HOOK_WAKEUP = 1 << 5,
	PROBE_HOOK_TIMER = 1 << 6,
	PROBE_HOOK_CALL = 1 << 7,
	PROBE_HOOK_IPI_SEND = 1 << 8,
	PROBE_HOOK_IPI_ARRIVAL = 1 << 9,
	PROBE_HOOK_INTERRUPT = 1 << 10,
	PROBE_HOOK_TIMER_START = 1 << 11,
	PROBE_HOOK_HANDLER_EXIT = 1 << 12, /* and the entry of a softirq */
	PROBE_HOOK_EXEC = 1 << 13,
};

/* Of the places that serve one of these, only the first that the kernel has is used. */
#define PROBE_HOOKS_WITH_FALLBACK (PROBE_HOOK_SCHEDULE | PROBE_HOOK_SWITCHED)

/* X(tracepoint, the hooks that it serves). The module attaches them in this order. */
/* clang-format off */
#define PROBE_TRACEPOINTS(X) \
	X(sched_entry_tp, PROBE_HOOK_SCHEDULE) \
	X(rcu_utilization, PROBE_HOOK_SCHEDULE) \
	X(sched_switch, PROBE_HOOK_SWITCH) \
	X(sched_exit_tp, PROBE_HOOK_SWITCHED | PROBE_HOOK_NO_SWITCH) \
	X(sched_process_exec, PROBE_HOOK_EXEC) \
	X(sched_waking, PROBE_HOOK_WAKING) \
	X(sched_wakeup, PROBE_HOOK_WAKEUP) \
	X(sched_wakeup_new, PROBE_HOOK_WAKEUP) \
	X(hrtimer_start, PROBE_HOOK_TIMER_START) \
	X(hrtimer_start_expired, PROBE_HOOK_TIMER_START) \
	X(hrtimer_expire_exit, PROBE_HOOK_TIMER) \
	X(hrtimer_expire_entry, PROBE_HOOK_TIMER) \
	X(csd_function_entry, PROBE_HOOK_CALL) \
	X(csd_function_exit, PROBE_HOOK_CALL) \
	X(ipi_send_cpu, PROBE_HOOK_IPI_SEND) \
	X(ipi_send_cpumask, PROBE_HOOK_IPI_SEND) \
	X(softirq_exit, PROBE_HOOK_HANDLER_EXIT) \
	X(softirq_entry, PROBE_HOOK_HANDLER_EXIT) \
	X(irq_handler_exit, PROBE_HOOK_HANDLER_EXIT) \
	X(irq_handler_entry, PROBE_HOOK_INTERRUPT) \
	X(nmi_handler, PROBE_HOOK_INTERRUPT)

/* X(the stem of two tracepoints, its enum st_vector, the IPI event that it ends or 0) */
#define PROBE_VECTORS(X) \
	X(local_timer, ST_VECTOR_LOCAL_TIMER, 0) \
	X(irq_work, ST_VECTOR_IRQ_WORK, 0) \
	X(x86_platform_ipi, ST_VECTOR_X86_PLATFORM_IPI, 0) \
	X(spurious_apic, ST_VECTOR_SPURIOUS_APIC, 0) \
	X(error_apic, ST_VECTOR_ERROR_APIC, 0) \
	X(thermal_apic, ST_VECTOR_THERMAL_APIC, 0) \
	X(threshold_apic, ST_VECTOR_THRESHOLD_APIC, 0) \
	X(deferred_error_apic, ST_VECTOR_DEFERRED_ERROR_APIC, 0) \
	X(reschedule, ST_VECTOR_RESCHEDULE, FT_SEND_RESCHED) \
	X(call_function, ST_VECTOR_CALL_FUNCTION, FT_SEND_XCALL) \
	X(call_function_single, ST_VECTOR_CALL_FUNCTION_SINGLE, FT_SEND_XCALL)
/* clang-format on */

/* The two rows of a vector, for an X as in PROBE_TRACEPOINTS. */
#define PROBE_VECTOR_ROWS(X, stem, ipi)         \
	X(stem##_exit, PROBE_HOOK_HANDLER_EXIT) \
	X(stem##_entry, PROBE_HOOK_INTERRUPT | ((ipi) != 0 ? PROBE_HOOK_IPI_ARRIVAL : 0))

/*
 * The function of the tick's hrtimer: before 6.7, in 6.7 and 6.8, and from 6.9. The first that
 * exists is the one, for before 6.7 the last name is another function's.
 */
#define PROBE_TICK_FUNCTIONS "tick_sched_timer", "tick_nohz_highres_handler", "tick_nohz_handler"

/* The hooks for a pair's START, a value or an enum st_event; 0 if stock kernels have none. */
static inline unsigned int probe_hooks_for(unsigned int event)
{
	switch (event) {
	case FT_SCHED:
		return PROBE_HOOK_SCHEDULE | PROBE_HOOK_SWITCH | PROBE_HOOK_NO_SWITCH |
		       PROBE_HOOK_INTERRUPT;
	case FT_CXS:
		return PROBE_HOOK_SWITCH | PROBE_HOOK_SWITCHED | PROBE_HOOK_INTERRUPT;
	case FT_TICK:
		return PROBE_HOOK_TIMER | PROBE_HOOK_INTERRUPT;
	case FT_RELEASE:
		return PROBE_HOOK_TIMER | PROBE_HOOK_WAKING | PROBE_HOOK_SCHEDULE |
		       PROBE_HOOK_INTERRUPT;
	case FT_RELEASE_LATENCY:
	case FT_TIMER_LATENCY:
		return PROBE_HOOK_TIMER_START | PROBE_HOOK_TIMER | PROBE_HOOK_WAKING |
		       PROBE_HOOK_INTERRUPT;
	case FT_XCALL:
		return PROBE_HOOK_CALL | PROBE_HOOK_INTERRUPT;
	case FT_SEND_RESCHED:
		return PROBE_HOOK_IPI_SEND | PROBE_HOOK_IPI_ARRIVAL | PROBE_HOOK_INTERRUPT;
	case FT_SEND_XCALL:
		/* Until it had the csd tracepoints, Linux traced calls that need no IPI as IPIs. */
		return PROBE_HOOK_IPI_SEND | PROBE_HOOK_IPI_ARRIVAL | PROBE_HOOK_INTERRUPT |
		       PROBE_HOOK_CALL;
	case ST_EVENT_NAME:
	case ST_EVENT_SWITCH_TO:
	case ST_EVENT_SWITCH_AWAY:
	case ST_EVENT_BLOCK:
		return PROBE_HOOK_SWITCH | PROBE_HOOK_EXEC;
	case ST_EVENT_RELEASE: /* stands for the facts */
		return PROBE_HOOK_SCHEDULE | PROBE_HOOK_WAKING | PROBE_HOOK_TIMER_START |
		       PROBE_HOOK_TIMER | PROBE_HOOK_INTERRUPT | PROBE_HOOK_HANDLER_EXIT;
	case ST_EVENT_RESUME:
		return PROBE_HOOK_WAKEUP;
	default:
		return 0;
	}
}

#endif
