/* SPDX-License-Identifier: GPL-2.0-only */
/* The 24-byte sched_trace record, in this machine's byte order. */
#ifndef PREEN_SCHED_RECORD_H
#define PREEN_SCHED_RECORD_H

#include <preen/record.h>

enum st_type {
	ST_NAME = 1,
	ST_PARAM,
	ST_RELEASE,
	ST_ASSIGNED,
	ST_SWITCH_TO,
	ST_SWITCH_AWAY,
	ST_COMPLETION,
	ST_BLOCK,
	ST_RESUME,
	ST_ACTION,
	ST_SYS_RELEASE,
	ST_NP_ENTER,
	ST_NP_EXIT,
	/* The rest are facts, which only stock kernels have. They are described below. */
	ST_WAKING,
	ST_TIMER_SET,
	ST_TIMER_FIRED,
	ST_TIMER_INTERVAL,
	ST_DL_PARAM,
	ST_THROTTLE,
	ST_REPLENISH,
	ST_INTERRUPT,
	ST_IRQ_NAME,
	ST_LOSS_BEGIN,
	ST_LOSS_END,
	ST_TYPE_END,
};

/* The ids that enable the records on a sched_trace device. */
enum st_event {
	ST_EVENT_NAME = 501,
	ST_EVENT_PARAM,
	ST_EVENT_RELEASE,
	ST_EVENT_SWITCH_TO,
	ST_EVENT_SWITCH_AWAY,
	ST_EVENT_COMPLETION,
	ST_EVENT_BLOCK,
	ST_EVENT_RESUME,
	ST_EVENT_ACTION,
	ST_EVENT_SYS_RELEASE,
	ST_EVENT_LAST_SUSPENSION,
	ST_EVENT_END,
};

#define ST_NAME_SIZE 16

struct st_record {
	__u8 type;
	__u8 cpu;
	__u16 pid;
	__u32 job;
	union {
		char name[ST_NAME_SIZE];
		struct {
			__u32 cost;
			__u32 period;
			__u32 phase;
			__u8 partition;
			__u8 task_class;
		} param;
		/* Every other type: a time in ns, then a word whose meaning is the type's. */
		struct {
			__u64 time;
			union {
				__u64 word;
				__u32 half[2];
				__u8 byte[8];
			};
		};
	};
};

/* COMPLETION's word is a C bitfield, which big-endian compilers fill from the other end. */
static inline unsigned int st_forced(const struct st_record *record)
{
	return FT_BIG_ENDIAN ? record->word >> 63 : record->word & 1;
}

/* Garbage from kernels before 2016.1. */
static inline __u64 st_exec_time(const struct st_record *record)
{
	return FT_BIG_ENDIAN ? record->word & (~0ULL >> 1) : record->word >> 1;
}

static inline __u64 st_make_completion(unsigned int forced, __u64 exec_time)
{
	return FT_BIG_ENDIAN ? (__u64)forced << 63 | exec_time : exec_time << 1 | forced;
}

/*
 * Records from stock kernels.
 *
 * SWITCH_TO, SWITCH_AWAY, BLOCK and RESUME have job 0, and describe their task in the word, which
 * st-dump ignores. What LITMUS^RT leaves there is a time, a pointer or text, and none of those
 * begins like the mark. The word changes byte order as one __u64, in SWITCH_TO too.
 *
 *   bits 63-43  42-40   39-36      35-28         27-22            21-0
 *        mark   policy  end state  priority + 1  pid, high bits   tgid
 *
 * A NAME has no byte to spare. It stands right before a record of its task, which gives it the
 * whole pid, the tgid and a time: see st_names().
 *
 * The task that a CPU runs when tracing starts gets a SWITCH_TO then. A thread's last record is a
 * SWITCH_AWAY as DEAD or ZOMBIE with no BLOCK before it, and from then on its pid is free. A thread
 * whose id changes in an exec ends in that way, and goes on with a SWITCH_TO under the new id.
 */
#define ST_STOCK_MARK 0x16fcb3ULL
#define ST_PID_BITS 22

/* A thread's own policy, which priority inheritance does not change. */
enum st_policy {
	ST_POLICY_OTHER, /* any that is not real-time, and every kernel thread's */
	ST_POLICY_FIFO,
	ST_POLICY_RR,
	ST_POLICY_DEADLINE,
	ST_POLICY_UNKNOWN, /* the source records no facts, as in capture format 1 */
};

/* Only such threads have jobs, and the facts that jobs need. */
static inline int st_policy_is_real_time(enum st_policy policy)
{
	return policy >= ST_POLICY_FIFO && policy <= ST_POLICY_DEADLINE;
}

/* How a task left its CPU, in the order of ST_STATE_LETTERS. */
enum st_state {
	ST_STATE_RUNNABLE,
	ST_STATE_SLEEPING,
	ST_STATE_UNINTERRUPTIBLE,
	ST_STATE_STOPPED,
	ST_STATE_TRACED,
	ST_STATE_DEAD,
	ST_STATE_ZOMBIE,
	ST_STATE_PARKED,
	ST_STATE_IDLE,
	ST_STATE_PREEMPTED, /* tracers print "R+" */
	ST_STATE_LOCK_WAIT, /* for a spinlock of PREEMPT_RT; tracers print "D" */
	ST_STATE_END,
};

static inline int st_state_is_dead(enum st_state state)
{
	return state == ST_STATE_DEAD || state == ST_STATE_ZOMBIE;
}

#define ST_STATE_LETTERS "RSDTtXZPIRD"

static inline __u64 st_make_task_word(__u32 pid, __u32 tgid, int priority, enum st_state state,
				      enum st_policy policy)
{
	return ST_STOCK_MARK << 43 | (__u64)policy << 40 | (__u64)state << 36 |
	       (__u64)(__u8)(priority + 1) << 28 | (__u64)(pid >> 16) << ST_PID_BITS | tgid;
}

static inline __u64 st_make_stock_word(__u32 pid, __u32 tgid, int priority, enum st_state state)
{
	return st_make_task_word(pid, tgid, priority, state, ST_POLICY_UNKNOWN);
}

static inline int st_word_is_stock(__u64 word)
{
	return word >> 43 == ST_STOCK_MARK && (word >> 36 & 15) < ST_STATE_END;
}

static inline int st_is_stock(const struct st_record *record)
{
	return (record->type == ST_SWITCH_TO || record->type == ST_SWITCH_AWAY ||
		record->type == ST_BLOCK || record->type == ST_RESUME) &&
	       !record->job && st_word_is_stock(record->word);
}

static inline int st_is_fact(const struct st_record *record)
{
	return record->type >= ST_WAKING && record->type < ST_TYPE_END;
}

#define ST_DETAIL_BITS 26

/* All of the pid that a record holds, from either kind of kernel. */
static inline __u32 st_pid(const struct st_record *record)
{
	if (st_is_fact(record))
		return record->pid | record->job >> ST_DETAIL_BITS << 16;
	return record->pid | (st_is_stock(record) ? (record->word >> ST_PID_BITS & 63) << 16 : 0);
}

/* Whether @name is the name of the task of @next, the record that follows it in its stream. */
static inline int st_names(const struct st_record *name, const struct st_record *next)
{
	return name->type == ST_NAME && name->pid == next->pid && st_is_stock(next);
}

/* The next four are only for records that st_is_stock() accepts. */

static inline __u32 st_tgid(const struct st_record *record)
{
	return record->word & ((1U << ST_PID_BITS) - 1);
}

/* The kernel's: -1 for SCHED_DEADLINE, 0 to 99 for real-time, 120 for nice 0. */
static inline int st_priority(const struct st_record *record)
{
	return (int)(record->word >> 28 & 255) - 1;
}

/* RUNNABLE in SWITCH_TO and RESUME. */
static inline enum st_state st_state(const struct st_record *record)
{
	return (enum st_state)(record->word >> 36 & 15);
}

static inline enum st_policy st_policy(const struct st_record *record)
{
	return (enum st_policy)(record->word >> 40 & 7);
}

/*
 * Facts: what a stock kernel did to its real-time threads, from which jobs and their delays follow.
 *
 * A fact lies in the stream of the CPU on which it happened, and @time is when. @job holds the high
 * bits of the pid above a detail of 26 bits. No NAME belongs to a fact. All times are ns of
 * CLOCK_MONOTONIC. "The thread" has a real-time policy, and pid 0 means that there is none.
 *
 * WAKING: Something other than a timer of its own starts to wake the thread. A RESUME follows on
 * the thread's CPU, unless it had not left that yet. Word: the pid that runs here. Detail: the
 * handler that interrupts that task and is the real waker, or 0.
 *
 * TIMER_SET: The thread starts a timer of its own. The kernel starts a periodic one again when the
 * thread takes an expiry, by reading the timerfd or receiving the signal. Word: when it is due,
 * which may be past. Detail: the timer.
 *
 * TIMER_FIRED: In place of WAKING, where a timer of its own is the waker. Also where the kernel
 * finds a timer due as it is set, and so the thread does not sleep. Word: when it was due, or 0 if
 * that was before the trace. Detail: the timer.
 *
 * TIMER_INTERVAL: Comes before each of those two if the timer is periodic. Word: the interval.
 * Detail: the timer.
 *
 * DL_PARAM: A parameter of a SCHED_DEADLINE thread. All three come before it leaves a CPU or
 * yields. Word: the value. Detail: an enum st_dl_param.
 *
 * THROTTLE: The thread may not run until the REPLENISH. Detail: an enum st_throttle. Word: when
 * that is due. It is 0 for ST_THROTTLE_CPU, and for a yield so late that the thread goes on at
 * once, with no REPLENISH.
 *
 * REPLENISH: With ST_THROTTLE_BUDGET, the thread's replenishment timer fires, be that after a yield
 * or not. No RESUME follows. Word: when it was due. With ST_THROTTLE_CPU and pid 0, this CPU runs
 * real-time tasks again.
 *
 * INTERRUPT: A handler ends, on a CPU where a task of real-time priority runs or a real-time thread
 * has been woken and waits. Pid 0. Word: how long ago it began. Detail: the handler. A softirq's
 * time includes the handlers that interrupted it, whose records come first. A handler that runs in
 * a thread is a task, and has no such record.
 *
 * IRQ_NAME: Eight bytes of the name of a device's handler, the first in the word's lowest bits,
 * padded with zeros. Pid 0. Detail: st_make_irq_piece(). Piece 0 starts a new name. It holds for
 * the facts of this CPU that follow.
 *
 * LOSS_BEGIN: From now on this CPU's records are dropped, until a LOSS_END or for good. Pid 0.
 *
 * LOSS_END: They are kept again. Pid 0. Word: how many were dropped, or 0 if that is unknown.
 */

static inline __u32 st_make_fact_job(__u32 pid, __u32 detail)
{
	return pid >> 16 << ST_DETAIL_BITS | detail;
}

static inline __u32 st_detail(const struct st_record *fact)
{
	return fact->job & ((1U << ST_DETAIL_BITS) - 1);
}

/* A timer and a handler are each a kind and a number of 20 bits. */
#define ST_NUMBER_BITS 20

static inline __u32 st_make_detail(unsigned int kind, __u32 number)
{
	return kind << ST_NUMBER_BITS | (number & ((1U << ST_NUMBER_BITS) - 1));
}

static inline unsigned int st_detail_kind(__u32 detail)
{
	return detail >> ST_NUMBER_BITS;
}

static inline __u32 st_detail_number(__u32 detail)
{
	return detail & ((1U << ST_NUMBER_BITS) - 1);
}

/* A timer's number only tells it from the thread's others. */
enum st_timer_kind {
	ST_TIMER_FOREIGN, /* not a thread's own, and so in no record */
	ST_TIMER_SLEEP, /* ends one sleep: nanosleep, or a timeout as of poll or a futex */
	ST_TIMER_FD,
	ST_TIMER_POSIX,
	ST_TIMER_ITIMER,
};

enum st_dl_param {
	ST_DL_RUNTIME,
	ST_DL_DEADLINE, /* relative */
	ST_DL_PERIOD,
	ST_DL_PARAMS,
};

enum st_throttle {
	ST_THROTTLE_BUDGET, /* SCHED_DEADLINE: it has used up its runtime */
	ST_THROTTLE_YIELD, /* SCHED_DEADLINE: it has called sched_yield */
	/*
	 * Pid 0: this CPU turns from a ready SCHED_FIFO or SCHED_RR task to a normal one or to
	 * idling, and holds back all such tasks. That is real-time throttling, or the fair server.
	 */
	ST_THROTTLE_CPU,
};

enum st_handler_kind {
	ST_HANDLER_NONE,
	ST_HANDLER_DEVICE, /* the number is the irq, and IRQ_NAME has the name */
	ST_HANDLER_VECTOR, /* the number is an enum st_vector */
	ST_HANDLER_SOFTIRQ, /* the number is the kernel's */
	ST_HANDLER_NMI,
};

/* The interrupts of x86 that belong to no device. */
enum st_vector {
	ST_VECTOR_LOCAL_TIMER,
	ST_VECTOR_RESCHEDULE,
	ST_VECTOR_CALL_FUNCTION,
	ST_VECTOR_CALL_FUNCTION_SINGLE,
	ST_VECTOR_IRQ_WORK,
	ST_VECTOR_X86_PLATFORM_IPI,
	ST_VECTOR_SPURIOUS_APIC,
	ST_VECTOR_ERROR_APIC,
	ST_VECTOR_THERMAL_APIC,
	ST_VECTOR_THRESHOLD_APIC,
	ST_VECTOR_DEFERRED_ERROR_APIC,
	ST_VECTORS,
};

#define ST_IRQ_NAME_PIECES 3

/* st_detail_kind() gives the piece back, and st_detail_number() the irq. */
static inline __u32 st_make_irq_piece(__u32 irq, unsigned int piece)
{
	return st_make_detail(piece, irq);
}

#endif
