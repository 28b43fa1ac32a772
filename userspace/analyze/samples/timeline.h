/* SPDX-License-Identifier: GPL-2.0-only */
/* The records of a stream of any kind, each with its place on the one timeline. */
#ifndef PREEN_ANALYZE_SAMPLES_TIMELINE_H
#define PREEN_ANALYZE_SAMPLES_TIMELINE_H

#include "input/input.h"

/* Sorts before every time. */
#define NO_TIME INT64_MIN

struct timeline {
	const struct trace_clock *clock;
	bool is_schedule;
	struct clock_reader reader;
};

void timeline_start(struct timeline *timeline, const struct input *input,
		    const struct stream_info *stream);

/*
 * Call it for each record in turn, which is the one at @index of @count @records. NO_TIME for a
 * sched_trace record that has none.
 */
int64_t timeline_next(struct timeline *timeline, const void *records, size_t index, size_t count);

#endif
