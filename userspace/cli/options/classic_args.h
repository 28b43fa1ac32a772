/* SPDX-License-Identifier: GPL-2.0-only */
/* What the command lines of feather-trace-tools' analysis names have in common. */
#pragma once

#include "cli/command.h"

/* Adds -h, and makes a usage error exit with 1, as the originals do. */
extern const struct argp classic_argp;

/* For the COMMAND() of a name whose work() gets its files from run_on_inputs(). */
#define CLASSIC_NAME .drop_in = true, .shared = { { &classic_argp, NULL } }

enum classic_files {
	OVERHEAD_FILES,
	SCHEDULE_FILES,
	SAMPLE_FILES,
};

/* Reports the first input that is of another @kind, or that there is none. */
int require_files(const struct runs *runs, enum classic_files kind);
