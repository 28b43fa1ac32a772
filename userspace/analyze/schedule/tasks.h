/* SPDX-License-Identifier: GPL-2.0-only */
/* How the jobs of each task of a run fared: in sum, and if asked one by one. */
#pragma once

#include "analyze/schedule/scan.h"

/* The maxima and sums are over the completed jobs. A stuck job counts as missed too. */
struct task {
	int64_t pid; /* first, for time_sort() */
	const struct thread *thread;
	uint64_t completed, stuck, unfinished, missed;
	bool has_deadline; /* some job of it has one */
	int64_t max_response, max_tardiness;
	uint64_t preemptions, migrations;
	ARRAY_OF(struct job) jobs; /* the completed ones, by release; empty unless they are kept */
};

static inline uint64_t task_job_count(const struct task *task)
{
	return task->completed + task->stuck + task->unfinished;
}

struct task_set {
	const struct run *run;
	struct schedule schedule;
	bool keeps_jobs;
	ARRAY_OF(struct task) tasks; /* by pid; one for each thread */
};

/* Without @keeps_jobs, in memory that only the threads add to. Reports its failures. */
int task_set_read(struct task_set *set, const struct run *run, bool keeps_jobs);
/* Tells the user what the jobs leave out. */
void task_set_note_shortfalls(const struct task_set *set);
/* Also after a failure. */
void task_set_free(struct task_set *set);
