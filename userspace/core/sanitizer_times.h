/* SPDX-License-Identifier: GPL-2.0-only */
/* Rules 1 and 3, which judge the times of records that are in their final order. */
#pragma once

#include "core/sanitizer.h"
#include "core/sanitizer_runs.h"

/* Latencies of one CPU that wait for the same upper bound. */
struct waiting {
	uint64_t first;
	uint64_t end; /* 0 if there are none */
	uint64_t longest;
	uint64_t longest_index;
	/* If this is plausible, at most the longest is marked, and no record is read again. */
	uint64_t second_longest;
};

#define LOWER 1

struct bound {
	uint64_t time;
	uint64_t end; /* its index plus 1; 0 if there is none */
};

/* A CPU's latest timed record is open: rule 1 needs the next one to judge it. */
struct cpu_times {
	uint64_t previous_time;
	uint64_t open_time;
	uint64_t open_index;
	struct bound kept[2]; /* [LOWER] is the latest SCHED_START that rule 1 kept */
	uint8_t open_event;
	bool has_latencies;
	uint64_t mark_end; /* the index behind its latest record that came marked */
	struct waiting before_open;
	struct waiting after_open;
};

struct time_judge {
	struct sanitizer_settings settings;
	const struct sanitizer_output *output;
	void *context;
	uint64_t judged;
	uint64_t run_start; /* the index just after the latest hole */
	uint64_t non_monotonic;
	uint64_t implausible;
	uint64_t unstamped;
	bool finished;
	struct cpu_times cpus[FT_MAX_CPUS];
};

/* The first three members are the caller's to set, and the others start as zero. */
void time_judge_init(struct time_judge *judge);

/* Takes the record at @index, which has been emitted. The caller advances judged and run_start. */
int time_judge_record(struct time_judge *judge, uint64_t index, uint8_t cpu_number, uint8_t event,
		      uint64_t time);
int time_judge_finish(struct time_judge *judge);

/*
 * Whether no latency of the CPU waits for a verdict and its times have been rising, so that quiet
 * records cannot lead to a mark.
 */
static inline bool time_judge_is_calm(const struct time_judge *judge, uint8_t cpu_number)
{
	const struct cpu_times *cpu = &judge->cpus[cpu_number];

	return !cpu->has_latencies &&
	       cpu->previous_time < cpu->open_time + judge->settings.ties_in_order &&
	       cpu->kept[LOWER].time <= cpu->open_time;
}

/* As for sanitizer_join(). */
bool time_judge_agrees(const struct time_judge *judge, const struct time_judge *other);
void time_judge_join(struct time_judge *judge, const struct time_judge *from,
		     const struct time_judge *to);

uint64_t time_judge_settled(const struct time_judge *judge);
bool time_judge_is_open(const struct time_judge *judge, uint64_t index,
			const struct ft_record *record);
