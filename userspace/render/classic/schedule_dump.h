/* SPDX-License-Identifier: GPL-2.0-only */
/* A run's sched_trace records as st-dump lists them. */
#pragma once

#include "input/run.h"

/* Those without a time come first, by pid, and then the others by time. Reports its failures. */
int print_schedule_records(const struct run *run);
