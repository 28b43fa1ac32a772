/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A Perfetto track for each task of a run: marks for its releases and misses, and a slice for each
 * job. Late jobs, and all jobs of tasks that the user has named, hold a slice for each cause. For
 * all jobs that would double the file. Memory follows the threads. These report their failures.
 */
#pragma once

#include "analyze/explain/follow.h"
#include "export/perfetto_writer.h"

/* The caller sets the first four members, and zeroes the others. */
struct job_tracks {
	struct perfetto_writer *writer;
	const struct schedule *schedule; /* the one that is being scanned */
	const char *label; /* for perfetto_add_track() */
	struct time_queue turns; /* TURN_QUEUE */

	struct survey
		survey; /* the caller shows it the records, and the jobs that are not chosen */
	ARRAY_OF(struct job_track) tracks; /* by utid */
};

int job_tracks_add(struct job_tracks *jobs, const struct job *job);
/* After the scan, unless @err is set: writes the causes, in a pass of its own. Frees @jobs. */
int job_tracks_finish(struct job_tracks *jobs, const struct run *run, int err);
