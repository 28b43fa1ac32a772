/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The samples of one overhead stream as ft2csv writes and counts them. The records are paired as
 * they stand, without cleaning, for all events in one pass.
 */
#pragma once

#include "input/input.h"

/* Every START is counted under one of these, but the last two may count more: see ft2csv(1). */
struct extraction_counters {
	uint64_t avoided, complete, incomplete, not_rt;
	uint64_t interleaved, interrupted;
};

struct extraction {
	const struct input *input;
	const struct event_table *events; /* those to extract */
	bool as_floats; /* else as lines of CSV */
	bool has_spare_core;
	bool keep_interrupted;
	bool drop_interleaved; /* a pair matched by CPU, with other records of that CPU inside */
	uint8_t max_skipped; /* as in struct pairing_settings */
	bool avoided_cpus[FT_MAX_CPUS];
	/* Gets each event's samples by their STARTs, many at a time, and reports its failures. */
	int (*write)(void *context, unsigned int event, const void *bytes, size_t size);
	void *context;

	/* The results, by id. They start zeroed. */
	bool has_record[FT_EVENT_IDS]; /* noted until each event has shown its END or its value */
	struct extraction_counters counters[FT_EVENT_IDS];
};

/* From any thread. Reports its failures. */
int extraction_run(struct extraction *extraction);

/* On standard error. */
void print_extraction_counters(const struct extraction *extraction, unsigned int event);
