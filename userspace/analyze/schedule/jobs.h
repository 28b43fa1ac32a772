/* SPDX-License-Identifier: GPL-2.0-only */
/* Pairing each RELEASE with its COMPLETION, and counting what came between. */
#ifndef PREEN_ANALYZE_SCHEDULE_JOBS_H
#define PREEN_ANALYZE_SCHEDULE_JOBS_H

#include "analyze/schedule/schedule.h"

struct open_job;

/* Starts zeroed but for the schedule, whose jobs it appends to. */
struct job_matcher {
	struct schedule *schedule;
	struct open_job *open; /* a hash table, with a power of two of slots */
	size_t slot_count;
	size_t open_count;
	uint64_t completed;
	uint64_t wild_exec_times;
};

/* Takes a thread's records in time order. Reports its failure. */
int job_matcher_feed(struct job_matcher *matcher, uint32_t utid, const struct st_record *record);
/* Settles the unfinished jobs, and frees the matcher. */
void job_matcher_finish(struct job_matcher *matcher);

#endif
