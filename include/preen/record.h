/* SPDX-License-Identifier: GPL-2.0-only */
/* The 16-byte overhead record, in this machine's byte order. */
#ifndef PREEN_RECORD_H
#define PREEN_RECORD_H

#include <linux/types.h>

struct ft_record {
	__u64 stamp; /* 48 bits of time, then 16 of pid */
	__u32 seq;
	__u8 cpu;
	__u8 event;
	__u8 flags;
	__u8 padding;
};

enum ft_task_type {
	FT_TASK_BEST_EFFORT = 0,
	FT_TASK_REAL_TIME = 1,
	FT_TASK_UNKNOWN = 2,
};

#define FT_MAX_CPUS 256
#define FT_TIME_BITS 48
#define FT_TIME_MASK ((1ULL << FT_TIME_BITS) - 1)
/* Below this rate, neighbouring records can share a tick. */
#define FT_SLOW_CLOCK_HZ 200000000

/* The original is a C bitfield, which big-endian compilers fill from the other end. */
#define FT_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
#define FT_TIME_SHIFT(big) ((big) ? 16 : 0)
#define FT_PID_SHIFT(big) ((big) ? 0 : 48)
#define FT_TYPE_SHIFT(big) ((big) ? 6 : 0)
#define FT_IRQ_FLAG_SHIFT(big) ((big) ? 5 : 2)
#define FT_IRQ_COUNT_SHIFT(big) ((big) ? 0 : 3)

static inline __u64 ft_time(const struct ft_record *record)
{
	return (record->stamp >> FT_TIME_SHIFT(FT_BIG_ENDIAN)) & FT_TIME_MASK;
}

static inline __u16 ft_pid(const struct ft_record *record)
{
	return (__u16)(record->stamp >> FT_PID_SHIFT(FT_BIG_ENDIAN));
}

static inline enum ft_task_type ft_task_type(const struct ft_record *record)
{
	return (enum ft_task_type)((record->flags >> FT_TYPE_SHIFT(FT_BIG_ENDIAN)) & 3);
}

/* Whether an interrupt came since the previous record. */
static inline unsigned int ft_irq_flag(const struct ft_record *record)
{
	return (record->flags >> FT_IRQ_FLAG_SHIFT(FT_BIG_ENDIAN)) & 1;
}

static inline unsigned int ft_irq_count(const struct ft_record *record)
{
	return (record->flags >> FT_IRQ_COUNT_SHIFT(FT_BIG_ENDIAN)) & 31;
}

static inline __u64 ft_make_stamp(__u64 time, __u32 pid)
{
	return (time & FT_TIME_MASK) << FT_TIME_SHIFT(FT_BIG_ENDIAN) |
	       (__u64)(pid & 0xffff) << FT_PID_SHIFT(FT_BIG_ENDIAN);
}

/* @irqs is the number of interrupts since the previous record. */
static inline __u8 ft_make_flags(enum ft_task_type type, __u32 irqs)
{
	return (__u8)(type << FT_TYPE_SHIFT(FT_BIG_ENDIAN) |
		      (irqs != 0) << FT_IRQ_FLAG_SHIFT(FT_BIG_ENDIAN) |
		      (irqs & 31) << FT_IRQ_COUNT_SHIFT(FT_BIG_ENDIAN));
}

#endif
