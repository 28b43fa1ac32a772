/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The first of the passes that explain a run. Whoever scans the schedule for its jobs shows them
 * and the records to the survey, which finds each job's backlog, and notes what follow.h must know
 * in advance to keep its memory bounded. Functions that can fail return 0 or -ENOMEM.
 */
#pragma once

#include "analyze/explain/handlers.h"
#include "core/schedule.h"

/* Stands for the end of the trace, until that is known. */
#define TRACE_END INT64_MAX

/* A wait is long if this many records pass meanwhile. */
#define LONG_WAIT_RECORDS 32768

/* Where a thread was last seen. Every pass works this out in the same way. */
struct whereabouts {
	uint64_t switch_number; /* of its latest switch, among the run's records; 0 before any */
	uint8_t cpu;
	bool is_running;
};

/* A stretch in which to follow a thread. A job's lasts from the end of its backlog to its own. */
struct turn {
	int64_t start, end;
	uint32_t utid;
	bool is_job;
	bool is_unseen; /* the job completed, and yet no record shows it running */
	bool waited_for_unseen; /* its backlog is of a job that the builder has not found */
	int64_t backlog; /* from the release to the start */
	uint64_t tag; /* the caller's */
};

/* A time in which some CPU lost records. */
struct gap {
	int64_t start, end;
};

/* Starts zeroed. */
struct survey {
	ARRAY_OF(struct surveyed_thread) threads; /* by utid */
	ARRAY_OF(struct long_wait) long_waits;
	ARRAY_OF(struct gap) gaps;
	unsigned int losing_cpus;
	bool is_losing[FT_MAX_CPUS];
	uint64_t records;
	bool has_switches;
	struct handlers handlers; /* later passes add the ones that they meet */
};

/* For the thread_record() of a schedule's visitor. */
int survey_record(struct survey *survey, uint32_t utid, const struct st_record *record);

/* Takes every job, chosen or not, and gives its turn. */
int survey_job(struct survey *survey, const struct job *job, struct turn *turn);

/* Ends the pass. The rest is for afterwards. */
void survey_finish(struct survey *survey);

/* The number of a thread's last record, as for whereabouts_update(); 0 if it has none. */
uint64_t survey_last_record(const struct survey *survey, uint32_t utid);

/* Whether an unfinished job from @time on has only lost its records, as a later one completed. */
bool survey_is_lost(const struct survey *survey, uint32_t utid, int64_t time);

/*
 * The record that ends a long wait of a thread: its timer's, or else its SWITCH_TO. NULL if that
 * comes on the CPU where the thread was last seen.
 */
const struct st_record *survey_foresee(const struct survey *survey,
				       const struct whereabouts *thread, uint32_t utid, bool timer);

/* The first gap that ends after @time. If there is none, it starts at TRACE_END. */
struct gap survey_next_gap(const struct survey *survey, int64_t time);

void survey_free(struct survey *survey);

/* @number counts the records that have come to thread_record(), this one included. */
static inline void whereabouts_update(struct whereabouts *thread, const struct st_record *record,
				      uint64_t number)
{
	bool is_switch = record->type == ST_SWITCH_TO || record->type == ST_SWITCH_AWAY;

	/* LITMUS^RT logs a RESUME and a RELEASE on any CPU, so those are only a last resort. */
	if (is_switch || (record->type == ST_RESUME && st_is_stock(record)) ||
	    !thread->switch_number)
		thread->cpu = record->cpu;
	if (is_switch) {
		thread->switch_number = number;
		thread->is_running = record->type == ST_SWITCH_TO;
	}
}
