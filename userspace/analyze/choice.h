/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Makes --task, --cpus and --deadline hold for some runs. Every later scan of their samples or jobs
 * obeys them, and the deadlines that a capture has stored. These report their failures.
 */
#pragma once

#include "input/run.h"

/*
 * Replaces any earlier choice, and keeps pointers to its strings. Fails with -ESRCH if a TASK
 * matches nothing in any of the runs.
 */
int runs_choose(const struct runs *runs, const struct task_choice *choice);
