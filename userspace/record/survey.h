/* SPDX-License-Identifier: GPL-2.0-only */
/* What this machine could record, for `preen list`. It needs no privilege and enables nothing. */
#pragma once

#include <sched.h>

#include "capture/manifest.h"

/*
 * Fills in what `--source @name` could record from @cpus, and traces nothing. Where the source
 * cannot be had or asked, it says why and fills in what can be told without it.
 */
int survey_machine(struct manifest *manifest, const char *name, const cpu_set_t *cpus);
