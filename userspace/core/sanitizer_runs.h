/* SPDX-License-Identifier: GPL-2.0-only */
/* Recognising runs of records that need nothing done. No decision is made here. */
#ifndef PREEN_CORE_SANITIZER_RUNS_H
#define PREEN_CORE_SANITIZER_RUNS_H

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

#define BLOCK_RECORDS 64

/* Bit i stands for record i of a block. */
struct block_map {
	uint64_t timed;
	uint64_t scheds;
	uint64_t releases;
	uint64_t latencies;
};

struct run_finder {
	/* How many of the first records have the numbers @seq, @seq + 1 and so on. */
	size_t (*in_sequence)(const struct ft_record *records, size_t count, uint32_t seq);
	/* How many of the first records have one of the @width numbers from @seq up. */
	size_t (*in_range)(const struct ft_record *records, size_t count, uint32_t seq,
			   uint32_t width);
	/*
	 * True only if the block is all of one CPU and its timed records rise from @time, which
	 * is a 48-bit time. Equal times rise if @ties. NULL where that is no faster than judging.
	 */
	bool (*map_rising)(const struct ft_record *block, uint64_t time, bool ties,
			   struct block_map *map);
};

extern const struct run_finder portable_runs;

/* The fastest that this processor has. */
const struct run_finder *vector_runs(void);

#endif
