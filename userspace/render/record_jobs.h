/* SPDX-License-Identifier: GPL-2.0-only */
/* What the end of a recording says of its jobs, on standard error. */
#pragma once

#include "record/recorder.h"

/* The job that made --stop-on stop, if one did. */
void report_job_hit(const struct job_watch *watch);
/* The tasks that missed deadlines, and what the user said of tasks to no effect. */
void report_misses(const struct recorder *recorder);
