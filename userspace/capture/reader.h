/* SPDX-License-Identifier: GPL-2.0-only */
/* A stream's records, in native byte order. These report their failures. */
#ifndef PREEN_CAPTURE_READER_H
#define PREEN_CAPTURE_READER_H

#include "capture/input.h"

enum stream_view {
	VIEW_RAW,
	VIEW_CLEAN, /* cleaned on the way in where there is no clean file; raw for sched streams */
};

struct stream_visitor {
	/* Gets every record in order, a block at a time; non-zero ends the scan with that value. */
	int (*visit)(void *context, const void *records, size_t count);
	/*
	 * Optional, and faster on bare files: forget what was visited. It is called at most once,
	 * when a verdict came too late for its record, and the scan then starts again.
	 */
	void (*restart)(void *context);
};

/* In bounded memory. Cleaning on the way fills in the stream's counters. */
int stream_scan(const struct input *input, struct stream_info *stream, enum stream_view view,
		const struct stream_visitor *visitor, void *context);

/* For random access: the file itself where possible, else a temporary one. */
struct stream_map {
	const void *records;
	size_t count;
	size_t size;
};

int stream_map(struct stream_map *map, const struct input *input, struct stream_info *stream,
	       enum stream_view view);
void stream_unmap(struct stream_map *map);

#endif
