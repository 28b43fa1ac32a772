/* SPDX-License-Identifier: GPL-2.0-only */
/* The tools of feather-trace-tools merge all their files, so scripts name those in any way. */
#pragma once

#include "input/run.h"

/* Makes one run of all, if they are sched_trace files that each begin on another CPU. */
int runs_join_one_schedule(struct runs *runs);
