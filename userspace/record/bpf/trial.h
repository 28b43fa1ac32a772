/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Measures what the programs cost for each record, before a recording. Two threads hand one CPU to
 * each other for a few milliseconds, first without the programs and then with them.
 */
#pragma once

#include "record/bpf/programs.h"

struct trial {
	int cpu;
	unsigned int hooks; /* others would add costs that lie outside the pairs */
	double untraced_ns; /* of a batch of switches; 0 if there is no trial */
};

/* The three steps come before programs_load(), before its hooks are attached, and after that. */
void trial_plan(struct trial *trial, struct programs *programs);
void trial_begin(struct trial *trial);
/* Returns ns, or 0 if it has no result. It needs the rings closed, and leaves them so. */
double trial_finish(const struct trial *trial, struct programs *programs);
