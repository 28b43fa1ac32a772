/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Why chosen jobs of a run took as long as they did. Each job's time is split into parts that add
 * up to it exactly. Memory follows the threads and the chosen jobs, and time is linear in the
 * trace.
 */
#pragma once

#include "analyze/explain/causes.h"
#include "analyze/explain/survey.h"
#include "input/run.h"

/* It applies to each task that the run's choice has. */
struct explain_request {
	enum {
		/* The @number longest jobs. One that the trace cuts off comes last. */
		EXPLAIN_WORST,
		EXPLAIN_MISSED,
		EXPLAIN_JOB, /* the job with this @number */
	} jobs;
	uint64_t number;
	bool looks_further; /* at who began a backlog, and at what a waker did */
	bool keeps_segments;
	bool spares_cut_off; /* where a job has missed, leaves out those that the trace cuts off */
};

struct part {
	int64_t time;
	struct culprit by;
	enum cause cause;
};

/* How one thread spent some time. */
struct account {
	ARRAY_OF(struct part) parts; /* one for each cause and culprit, the longest first */
	ARRAY_OF(struct segment) segments; /* in order, and complete only if they are kept */
};

/* What the thread that ended a job's longest blocking did while the job waited for it. */
struct waker_account {
	uint32_t utid;
	int16_t job_priority;
	struct account account;
	/* A priority inversion: tasks that are less urgent than the job preempted the waker. */
	int64_t inverted_time;
	struct segment longest_inversion;
};

/* The job that began a backlog. */
struct backlog_origin {
	int64_t release; /* SCHEDULE_UNKNOWN if the trace does not show which it was */
	int64_t completion; /* as in struct job */
	uint32_t number;
};

struct explanation {
	struct job job;
	struct turn turn; /* it ends with the job, or with the trace */
	struct account account;
	/* The rest needs looks_further. */
	struct backlog_origin origin;
	const struct explanation *of_origin; /* NULL if there is none, or its release is unknown */
	/* NULL unless a task blocked it for a good share of its time. */
	struct waker_account *waker;
};

struct explanations {
	const struct run *run;
	struct schedule schedule;
	struct survey survey;
	ARRAY_OF(struct explanation) jobs; /* by pid; then the worst first, or else by release */
	ARRAY_OF(struct explanation) origins;
};

/* Reports its failures. Free the result either way. */
int explain_run(struct explanations *result, const struct run *run,
		const struct explain_request *request);
void explanations_free(struct explanations *result);

/* Reports that EXPLAIN_JOB has found nothing, and returns the error. */
int fail_no_such_job(uint64_t number);

/* The cause with the most time, whoever its culprits are, and that @time. */
enum cause account_main_cause(const struct account *account, int64_t *time);

/* Any bytes. NULL if there is no culprit, or it is a task without a name. */
const char *culprit_name(const struct schedule *schedule, const struct survey *survey,
			 struct culprit by);

/* The response time, or for a job that never completed, the time until the trace ended. */
static inline int64_t explained_time(const struct explanation *explanation)
{
	return explanation->turn.end - explanation->job.release;
}
