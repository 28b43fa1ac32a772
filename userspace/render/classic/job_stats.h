/* SPDX-License-Identifier: GPL-2.0-only */
/* Completed jobs as st-job-stats lists them: a comment for each task, and then its jobs. */
#pragma once

#include "analyze/schedule/tasks.h"

struct job_stats_request {
	bool in_ms;
	bool from_system_release;
	/* Only the tasks that have all of these. Each may be 0, for any. */
	uint32_t pid;
	uint32_t period; /* in ns */
	const char *name;
};

void print_job_stats_header(void);

/* @set has kept its jobs, and its tasks end up in another order. Reports its failures. */
int print_job_stats(struct task_set *set, const struct job_stats_request *request);
