/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What some runs show of one task, or of all that are chosen: the statistics, the misses, and every
 * reason why those may not be the whole truth. Each is worked out when it is first asked for.
 */
#pragma once

#include "analyze/stats/summary.h"

struct job_evidence {
	uint64_t with_deadline, missed;
	uint64_t stuck, missing;
	int64_t longest_unstarted; /* how long a job that never ran waited, in ns */
	const char *doubt; /* why jobs may be missing; NULL if none are */
};

/* It starts zeroed but for the first three members. */
struct evidence {
	const struct runs *runs;
	const struct task_choice *choice;
	struct sample_options options;

	bool is_open;
	const char *task;
	bool lacks_task;
	bool has_summary, has_jobs;
	struct summary summary;
	struct job_evidence jobs;
};

/* These report their failures. */

/* Turns to @task, which replaces the chosen ones unless it is NULL. */
int evidence_turn_to(struct evidence *evidence, const char *task);
int evidence_read_jobs(struct evidence *evidence);
int evidence_read_samples(struct evidence *evidence);
void evidence_free(struct evidence *evidence);

/* The row of this overhead, or else NULL and in @doubt why there is none to go by. */
struct summary_row *evidence_row(const struct evidence *evidence, const char *name,
				 const char **doubt);
/* Why the samples of @row may not be all that there were; NULL if they are. */
const char *evidence_doubt(const struct evidence *evidence, const struct summary_row *row);

static inline bool row_is_of_jobs(const struct summary_row *row)
{
	return row->order > FT_EVENT_IDS;
}
