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
		/* It is unused while it has no path, and its `to` lags a record behind. */
		struct stretch stretch;
		uint64_t latest;
	} cpus[FT_MAX_CPUS];
};

/* Takes SWITCH_TO records of one file, in its order. The @path must last. */
int clash_add_switch(struct clash_search *search, const struct st_record *record, const char *path);
/* Adds to @all what a search of one @file has found. */
int clash_take_file(struct clash_search *all, struct clash_search *file);
/* Fails if there is a clash. free() of closed.items releases the search. */
int clash_refuse(struct clash_search *search);
