/* SPDX-License-Identifier: GPL-2.0-only */
/* Recognising runs of records that need nothing done. No decision is made here. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <preen/events.h>
#include <preen/record.h>

/* Ids from here up hold no time, as far as the rules know. */
#define FIRST_UNTIMED_EVENT 200

/* Whether rule 1 judges @event. SEND_RESCHED_START carries the time of another CPU. */
static inline bool is_timed(unsigned int event)
{
	return event < FIRST_UNTIMED_EVENT && event != FT_SEND_RESCHED;
}

#define MAX_CYCLES_SHIFT 8

/*
 * In a quiet run all records are one CPU's, the timed ones rise, and each release latency is so
 * short that it fits between the timed record before it and the record right after it.
 */
struct quiet_run {
	uint64_t time; /* of the timed record before the run */
	uint8_t cpu;
	unsigned int cycles_shift; /* a nanosecond has at most 2^this cycles */
	bool has_rule_3_events; /* the result: may it hold a SCHED_START or a release latency? */
};

#define GROUP_RECORDS 8

struct run_finder {
	/*
	 * Copies @groups of records, and fills a byte of @breaks for each. A record's bit is set if
	 * the next one, which must exist, does not have the next sequence number.
	 */
	void (*copy)(struct ft_record *to, const struct ft_record *from, size_t groups,
		     uint8_t *breaks);
	/* How many of the first records have the numbers @seq, @seq + 1 and so on. */
	size_t (*in_sequence)(const struct ft_record *records, size_t count, uint32_t seq);
	/* How many of the first records have one of the @width numbers from @seq up. */
	size_t (*in_range)(const struct ft_record *records, size_t count, uint32_t seq,
			   uint32_t width);
	/* At least this many of the first records are quiet. NULL without vector instructions. */
	size_t (*quiet)(const struct ft_record *records, size_t count, struct quiet_run *run);
};

void portable_copy(struct ft_record *to, const struct ft_record *from, size_t groups,
		   uint8_t *breaks);
size_t portable_in_sequence(const struct ft_record *records, size_t count, uint32_t seq);
size_t portable_in_range(const struct ft_record *records, size_t count, uint32_t seq,
			 uint32_t width);
extern const struct run_finder portable_runs;

#if defined(__x86_64__)
#define HAS_AVX2_RUNS 1
#elif defined(__AARCH64EL__) || (defined(__ARMEL__) && __ARM_ARCH >= 7 && __ARM_FP && __GNUC__ >= 8)
#define HAS_NEON_RUNS 1
#endif

/* The fastest that this processor has. */
const struct run_finder *vector_runs(void);
