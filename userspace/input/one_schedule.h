/* SPDX-License-Identifier: GPL-2.0-only */
/* One schedule's files can have names that look like those of several runs, such as core=0.bin. */
#pragma once

#include "input/run.h"

enum schedule_names {
	NAMED_BY_CPU, /* the last number in each path is the file's CPU */
	NAMED_ANYHOW, /* as the tools of feather-trace-tools take them */
};

/* Makes one run of all, if they are sched_trace files that each begin on another CPU. */
int runs_join_one_schedule(struct runs *runs, enum schedule_names names);
