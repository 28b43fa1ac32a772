/* SPDX-License-Identifier: GPL-2.0-only */
/* The records of a mapped stream of any kind, each with its place on the one timeline. */
#ifndef PREEN_ANALYZE_TIMELINE_H
#define PREEN_ANALYZE_TIMELINE_H

#include "capture/reader.h"

/* Sorts before every time. */
#define NO_TIME INT64_MIN

struct timeline {
	const struct trace_clock *clock;
	const struct stream_map *map;
	bool is_schedule;
	struct clock_reader reader;
	size_t next;
};

void timeline_start(struct timeline *timeline, const struct input *input,
		    const struct stream_info *stream, const struct stream_map *map);

/* The time of each record in turn; NO_TIME for a sched_trace record that has none. */
int64_t timeline_next(struct timeline *timeline);

#endif
