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
 *   bits 63-40  39-36      35-28         27-22            21-0
 *        mark   end state  priority + 1  pid, high bits   tgid
 *
 * A NAME has no byte to spare. It stands right before a record of its task, which gives it the
 * whole pid, the tgid and a time: see st_names().
 */
#define ST_STOCK_MARK 0xb7e59cULL
#define ST_PID_BITS 22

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
	ST_STATE_END,
};

#define ST_STATE_LETTERS "RSDTtXZPIR"

static inline __u64 st_make_stock_word(__u32 pid, __u32 tgid, int priority, enum st_state state)
{
	return ST_STOCK_MARK << 40 | (__u64)state << 36 | (__u64)(__u8)(priority + 1) << 28 |
	       (__u64)(pid >> 16) << ST_PID_BITS | tgid;
}

static inline int st_word_is_stock(__u64 word)
{
	return word >> 40 == ST_STOCK_MARK && (word >> 36 & 15) < ST_STATE_END;
}

static inline int st_is_stock(const struct st_record *record)
{
	return (record->type == ST_SWITCH_TO || record->type == ST_SWITCH_AWAY ||
		record->type == ST_BLOCK || record->type == ST_RESUME) &&
	       !record->job && st_word_is_stock(record->word);
}

/* All of the pid that a record holds, from either kind of kernel. */
static inline __u32 st_pid(const struct st_record *record)
{
	return record->pid | (st_is_stock(record) ? (record->word >> ST_PID_BITS & 63) << 16 : 0);
}

/* Whether @name is the name of the task of @next, the record that follows it in its stream. */
static inline int st_names(const struct st_record *name, const struct st_record *next)
{
	return name->type == ST_NAME && name->pid == next->pid && st_is_stock(next);
}

/* The rest is only for records that st_is_stock() accepts. */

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

#endif
