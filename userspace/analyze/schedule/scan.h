/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading a run's schedule: its streams are merged, and fed to the builder in core/schedule.h. */
#pragma once

#include "analyze/schedule/merge.h"
#include "capture/loss.h"
#include "core/schedule.h"
#include "input/run.h"

/*
 * Shows @visitor the whole schedule, and leaves the threads and the counts in @schedule. A run
 * without one is no error. Of the jobs, only the chosen ones are shown: see analyze/choice.h.
 * Reports its failures; free the schedule either way.
 */
int schedule_scan(struct schedule *schedule, const struct run *run,
		  const struct schedule_visitor *visitor, void *context);

/* The same, for whoever has the run's @merger open. */
int schedule_scan_merger(struct schedule *schedule, const struct run *run, struct merger *merger,
			 const struct schedule_visitor *visitor, void *context);

/* As schedule_begin(), for whoever feeds it the run's records: the run's choice will hold. */
int schedule_begin_run(struct schedule *schedule, const struct run *run,
		       const struct schedule_visitor *visitor, void *context);

/* What the schedule has lost, or may have. The second tells the user. */
struct loss schedule_loss(const struct run *run, bool has_unfinished_jobs);
void schedule_note_loss(const struct run *run, bool has_unfinished_jobs);
/* After a scan: that, and what was skipped. */
void schedule_note_damage(const struct schedule *schedule, const struct run *run);

/* After a scan for jobs: tells of those that have no row. schedule_note_damage() includes it. */
void schedule_note_jobs(const struct schedule *schedule, const struct run *run);

/* These tell the user why there is nothing to show, if that is so. The first then returns true. */
bool note_no_schedule(const struct runs *runs);
void note_no_jobs(const struct schedule *schedule, const struct run *run);
