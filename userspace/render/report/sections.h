/* SPDX-License-Identifier: GPL-2.0-only */
/* What the sections of the report share. A failure is reported, and kept in the report's err. */
#pragma once

#include "analyze/explain/explain.h"
#include "analyze/schedule/tasks.h"
#include "analyze/stats/summary.h"
#include "render/plot/figure.h"

struct reported_run {
	struct task_set set;
	struct explanations worst; /* one job of each task */
};

struct reported_task {
	const struct reported_run *run;
	const struct task *task;
	const struct explanation *worst;
};

struct report {
	FILE *out;
	const struct runs *runs;
	struct summary summary;
	struct reported_run *schedules; /* one for each run */
	/* Those that have jobs. They go by name, so that a task's runs stand together. */
	ARRAY_OF(struct reported_task) tasks;
	int err; /* the first failure; after one, the rest need not be right */
};

static inline void report_check(struct report *report, int err)
{
	if (!report->err)
		report->err = err;
}

/* Writes any bytes so that they show as text. */
void report_text(struct report *report, const char *bytes);
/* Opens a section whose heading is @lead, which is markup, and then @name, which is any bytes. */
void report_section(struct report *report, const char *lead, const char *name);
/* Opens a paragraph that is marked as good news, or as a reason for doubt. */
void report_finding(struct report *report, bool good);
/* Returns false after a failure. Otherwise, draw and call figure_end(). */
bool report_figure(struct report *report, struct figure *figure);

/* Fills in the schedules and the tasks. */
void report_read_tasks(struct report *report);
void report_free_tasks(struct report *report);

/* For the opening: whether the run's data is whole, and which of its tasks missed and why. */
void report_wholeness(struct report *report, const struct reported_run *reported);
void report_late_tasks(struct report *report, const struct reported_run *run);
void report_worst_overheads(struct report *report);

/* Each writes its sections, unless it has nothing to say. */
void report_tasks(struct report *report);
void report_overheads(struct report *report);
void report_setup(struct report *report);
