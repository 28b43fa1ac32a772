/* SPDX-License-Identifier: GPL-2.0-only */
/* What the probes keep for each CPU. All zeros is a CPU that nobody traces. */
#ifndef PREEN_PROBE_STATE_H
#define PREEN_PROBE_STATE_H

#include <preen/probe_ring.h>

/* An hrtimer whose function is running. */
struct probe_timer {
	__u64 address; /* 0 if none is */
	__u64 latency_ns;
	__u64 entered;
	__u64 claim; /* the cpu ring's, at that time */
	__u64 runner_switches;
	__u32 runner; /* the pid that it runs on top of */
	__u32 released; /* the real-time pid that it woke, or 0 */
	__u8 releasing; /* RELEASE has begun and not ended */
	__u8 is_tick;
};

#define PROBE_OVERDUE_TIMERS 16

/* The latest timers that were set for a time already past, and when they were set. */
struct probe_overdue {
	__s64 latest_ns;
	__u64 count;
	__u64 addresses[PROBE_OVERDUE_TIMERS];
	__s64 started_ns[PROBE_OVERDUE_TIMERS];
};

/* A name that the sched stream has been told. */
struct probe_name {
	__u64 text[ST_NAME_SIZE / 8];
	__u32 pid;
	__u32 era;
};

#define PROBE_NAMES 256

/* An interrupt's handler or a softirq. */
struct probe_handler {
	__u64 began;
	__u64 name; /* the address of a device's */
	__u32 id; /* as in a fact; 0 if none runs */
	__u8 knew_deadline; /* the running task's had not changed unnoticed when it began */
};

#define PROBE_HANDLER_NAMES 32

/* What the sched stream needs of an hrtimer. */
struct probe_expiry {
	__u64 timer; /* its address; 0 if none runs */
	__u64 function;
	__s64 due;
	__u32 runner; /* the pid that it runs on top of */
};

/* What the sched stream keeps. Zero it when the ring opens. */
struct probe_sched {
	__u64 task; /* the address of the one last switched to, or 0, and the ids that it had */
	__u32 pid, tgid;
	__u64 arrived_at;
	__u64 deadline; /* that task's latest under SCHED_DEADLINE, or 0 */
	__u8 has_woken; /* a real-time thread has become ready since the last switch */
	__u8 has_told_yield; /* since the scheduler last ran */
	__u8 is_throttled;
	struct probe_handler softirq, hardirq;
	struct probe_expiry hard_expiry, soft_expiry;
	__u64 dropped_earlier; /* before the loss that is under way */
	struct probe_handler told_handlers[PROBE_HANDLER_NAMES];
	struct probe_name names[PROBE_NAMES];
};

#define PROBE_TIMER_FUNCTIONS 16

/* The functions of the timers that real-time threads have had to do with. */
struct probe_timer_kinds {
	__u64 functions[PROBE_TIMER_FUNCTIONS];
	__u8 kinds[PROBE_TIMER_FUNCTIONS];
	__u32 count;
};

struct probe_cpu {
	struct probe_ring rings[PROBE_STREAMS];
	__u64 running; /* the address of the task last switched to; 0 if unknown */
	__u64 unseen_switches;
	struct probe_timer hard_timer;
	struct probe_timer soft_timer; /* which a hard one can interrupt */
	struct probe_overdue overdue;
	struct probe_timer_kinds timer_kinds;
	struct probe_sched sched;
};

#endif
