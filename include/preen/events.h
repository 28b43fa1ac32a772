/* SPDX-License-Identifier: GPL-2.0-only */
/* The one table of overhead events. */
#ifndef PREEN_EVENTS_H
#define PREEN_EVENTS_H

/*
 * X(name, id, kind, stream, tasks, category, description)
 *
 * A pair is NAME_START at the id and NAME_END at the next. Tasks is ANY where a sample counts
 * whatever task was running, and RT where by default it needs a real-time one.
 */
/* clang-format off */
#define FT_EVENTS(X) \
	X(SYSCALL_IN, 10, PID_PAIR, CPU, ANY, "syscalls", "entering a system call") \
	X(SYSCALL_OUT, 20, PID_PAIR, CPU, ANY, "syscalls", "leaving a system call") \
	X(LOCK, 30, LOCK_PAIR, CPU, ANY, "locks", "taking a lock") \
	X(READ_LOCK, 32, LOCK_PAIR, CPU, ANY, "locks", "taking a lock to read") \
	X(LOCK_SUSPEND, 38, MARKER, CPU, ANY, "locks", "a task starts to wait for a lock") \
	X(LOCK_RESUME, 39, MARKER, CPU, ANY, "locks", "a task stops waiting for a lock") \
	X(UNLOCK, 40, LOCK_PAIR, CPU, ANY, "locks", "releasing a lock") \
	X(READ_UNLOCK, 42, LOCK_PAIR, CPU, ANY, "locks", "releasing a lock held to read") \
	X(SCHED, 100, CPU_PAIR, CPU, RT, "scheduler", "choosing the next task") \
	X(SCHED2, 102, CPU_PAIR, CPU, RT, "scheduler", "scheduler work after a switch") \
	X(CXS, 104, CPU_PAIR, CPU, RT, "scheduler", "a context switch") \
	X(RELEASE, 106, CPU_PAIR, CPU, RT, "timers", "releasing a job") \
	X(XCALL, 108, CPU_PAIR, CPU, RT, "ipi", "running a function for another CPU") \
	X(TICK, 110, CPU_PAIR, CPU, RT, "timers", "the periodic tick") \
	X(QUANTUM_BOUNDARY, 112, CPU_PAIR, CPU, ANY, "timers", "work at a quantum boundary") \
	X(SCHED_TIMER, 114, CPU_PAIR, CPU, RT, "timers", "a scheduler's own timer") \
	X(PLUGIN_SCHED, 120, CPU_PAIR, CPU, RT, "plugin", "the plugin's share of SCHED") \
	X(PLUGIN_TICK, 130, CPU_PAIR, CPU, RT, "plugin", "the plugin's share of TICK") \
	X(ENTER_NP, 140, CPU_PAIR, CPU, RT, "sections", "entering a non-preemptive section") \
	X(EXIT_NP, 150, CPU_PAIR, CPU, RT, "sections", "leaving a non-preemptive section") \
	X(SEND_RESCHED, 190, CPU_PAIR, MSG, ANY, "ipi", "a reschedule IPI, sent to received") \
	X(SEND_XCALL, 192, CPU_PAIR, MSG, ANY, "ipi", "a function-call IPI, sent to received") \
	X(RELEASE_LATENCY, 208, VALUE, CPU, RT, "latencies", "how late a job's release timer ran") \
	X(TIMER_LATENCY, 209, VALUE, CPU, RT, "latencies", "how late a timer ran")
/* clang-format on */

#define FT_EVENT_ID(name, id, ...) FT_##name = (id),
enum ft_event {
	FT_EVENTS(FT_EVENT_ID) FT_MARKED = 255, /* rejected by the sanitizer */
};
#undef FT_EVENT_ID

#define FT_EVENT_IDS 256
#define FT_END(start) ((start) + 1)

/* LITMUS^RT takes this START's time from the calling program, and most programs leave it at 0. */
static inline int ft_is_unstamped(unsigned int event, unsigned long long time)
{
	return event == FT_SYSCALL_IN && !time;
}

#endif
