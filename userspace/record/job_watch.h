/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Follows the jobs while a recording runs: for --stop-on, and to tell at the end who missed
 * deadlines. It works only when the recorder is awake anyway, and keeps nothing of a past job.
 */
#pragma once

#include "core/job_overheads.h"
#include "record/sched_feed.h"
#include "record/sink.h"
#include "record/source.h"

#define MAX_JOB_BOUNDS 64
#define MAX_LATE_TASKS 20 /* that are named at the end */

struct job_bound {
	const char *task; /* NULL for any */
	bool is_miss; /* or else: */
	enum job_overhead overhead;
	int64_t ns;
};

struct job_watch_settings {
	bool is_wanted;
	struct task_choice choice; /* only its deadlines are used */
	struct job_bound bounds[MAX_JOB_BOUNDS];
	size_t bound_count;
};

/* The first job that broke a bound. */
struct job_hit {
	const struct job_bound *bound; /* NULL if none has */
	struct job job;
	struct thread thread;
	int64_t ns; /* its lateness, or the overhead */
	bool is_open; /* that was still growing */
};

struct miss_tally {
	uint64_t jobs, missed;
	int64_t max_tardiness;
};

struct job_watch {
	const struct job_watch_settings *settings;
	const struct source *source;
	const struct sink *sinks;
	struct job_lane *lanes; /* by stream; NULL if there is nothing to watch */
	struct sched_feed feed;
	int64_t horizon; /* the builder has had all until then, on the schedule's clock */
	int64_t clock_offset; /* from that clock to the recorder's */
	int64_t needed_since; /* by the open jobs that may yet break a bound */
	bool has_applied[MAX_JOB_BOUNDS]; /* to some job, which then kept or broke it */
	bool has_matched[MAX_NAMED_TASKS]; /* each deadline, to some thread */
	struct job_hit hit;
	ARRAY_OF(struct miss_tally) tallies; /* by utid */
	uint64_t late_exits; /* threads that missed and have exited; only the first ones keep a
				tally */
};

/* Those that return an int report their failures. */
int job_watch_init(struct job_watch *watch, const struct job_watch_settings *settings,
		   struct source *source, const struct sink *sinks);
void job_watch_free(struct job_watch *watch);

/* After every read of a stream. What is still unread in a kernel's happened after @since. */
int job_watch_take(struct job_watch *watch, size_t stream, int64_t since, bool has_ended);
/* After every sweep of the streams. */
int job_watch_advance(struct job_watch *watch, int64_t now);
/* After the last. */
int job_watch_finish(struct job_watch *watch);

/* Whether a replayed file must wait for the others, so that their records meet in time. */
bool job_watch_is_ahead(const struct job_watch *watch, size_t stream);

/* The job that has triggered, and any that may yet, began after this time. It is at most @now. */
int64_t job_watch_undecided_since(const struct job_watch *watch, int64_t now);

/* Whether @task is the one behind the 16 bits of pid in an overhead record. */
bool job_watch_is_task(const struct job_watch *watch, const char *task, uint16_t short_pid);
