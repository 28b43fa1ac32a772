/* SPDX-License-Identifier: GPL-2.0-only */
/* The two times of a job that users can name like overheads. */
#pragma once

#include <strings.h>

#include "core/schedule.h"

enum job_overhead {
	JOB_WAKEUP,
	JOB_RESPONSE,
	JOB_OVERHEADS,
};

static inline const char *job_overhead_name(enum job_overhead overhead)
{
	return overhead == JOB_WAKEUP ? "WAKEUP" : "RESPONSE";
}

/* In any letter case; JOB_OVERHEADS if it is neither. */
static inline enum job_overhead job_overhead_by_name(const char *name)
{
	int overhead = 0;

	while (overhead < JOB_OVERHEADS && strcasecmp(name, job_overhead_name(overhead)) != 0)
		overhead++;
	return overhead;
}

/* In ns; SCHEDULE_UNKNOWN if the job was not seen to get that far. */
static inline int64_t job_overhead_of(const struct job *job, enum job_overhead overhead)
{
	if (overhead == JOB_WAKEUP)
		return job_wakeup(job);
	return job_completed(job) ? job_response(job) : SCHEDULE_UNKNOWN;
}
