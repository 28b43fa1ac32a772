/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A CPU has one schedule at a time. Two for the same time come from different runs, be they in two
 * files or joined in one, and mixing them would make up jobs. These report their failures.
 */
#pragma once

#include <stdint.h>

#include <preen/sched_record.h>

#include "base/array.h"

/* SWITCH_TO records of one CPU that follow each other in a file and in time. */
struct stretch {
	uint64_t from, to;
	const char *path;
	unsigned int cpu;
};

/* Starts zeroed. */
struct clash_search {
	ARRAY_OF(struct stretch) closed;
	struct {
		struct stretch
			stretch; /* unused while it has no path; its `to` lags a record behind */
		uint64_t latest;
	} cpus[FT_MAX_CPUS];
};

/* Takes SWITCH_TO records in the order of their file, whose @path must last. */
int clash_add_switch(struct clash_search *search, const struct st_record *record, const char *path);
int clash_end_file(struct clash_search *search);
/* Fails if there is a clash. free() of closed.items releases the search. */
int clash_refuse(struct clash_search *search);
