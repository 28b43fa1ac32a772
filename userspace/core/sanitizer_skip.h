/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Spares the judge of times the records that cannot lead to a mark. No decision is made here.
 *
 * A CPU is quiet while its times rise and each release latency fits between the timed records
 * around it. Only the end of a quiet stretch affects later verdicts, so only that is judged. Vector
 * code finds the stretches where one CPU has the stream to itself. Where CPUs take turns, their
 * quiet records wait in a backlog until it is known where each stretch ends.
 */
#pragma once

#include "core/sanitizer_runs.h"
#include "core/sanitizer_times.h"

#define BACKLOG_RECORDS (9 * SANITIZER_WINDOW)

/*
 * A record's place here is its index less the base, so 0 means none. This is empty between feeds,
 * and lives on the stack.
 */
struct backlog {
	uint64_t base;
	bool has_event[UINT8_MAX + 1];
	uint16_t link[BACKLOG_RECORDS]; /* to the place of the same CPU's previous record */
	uint64_t entries[BACKLOG_RECORDS]; /* the time, with the event in a byte below it */
};

struct skipper {
	struct time_judge *judge;
	const struct run_finder *runs;
	struct backlog *backlog;
	unsigned int cycles_shift; /* a nanosecond has at most 2^this cycles */
	size_t stride; /* how many records go by before the vectors try again */
	uint64_t next_try; /* an index */
	uint16_t latest[FT_MAX_CPUS]; /* the place of each CPU's latest record in the backlog */
	uint64_t quiet_above[FT_MAX_CPUS]; /* what the time of its next timed record must exceed */
	/*
	 * Tables by event. They replace branches, which no processor predicts when CPUs alternate.
	 */
	uint64_t untimed_mask[UINT8_MAX + 1];
	uint16_t cycles_per_unit[UINT8_MAX + 1]; /* 0 if the rules ignore the event */
};

/* The first two members are the caller's to set. Needed again after time_judge_join(). */
void skipper_init(struct skipper *skipper);

/* The judge is up to date only outside these two. @backlog need not be initialised. */
void skipper_begin(struct skipper *skipper, struct backlog *backlog);
void skipper_end(struct skipper *skipper);

/* @records are native, have consecutive sequence numbers, and have been emitted. */
int skipper_feed(struct skipper *skipper, const struct ft_record *records, size_t count,
		 bool after_hole);
