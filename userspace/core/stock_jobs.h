/* SPDX-License-Identifier: GPL-2.0-only */
/* What the builder knows of a stock kernel's job beyond its record, for a visitor to ask. */
#pragma once

#include "core/schedule.h"

/*
 * Whether the unfinished @job, which is being visited, sleeps long past its deadline with no timer
 * left to wake it. It is either deadlocked or was its thread's last, and the trace cannot say
 * which.
 */
bool stock_job_may_hang(const struct schedule *schedule, const struct job *job);
