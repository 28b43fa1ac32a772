/* SPDX-License-Identifier: GPL-2.0-only */
/* A stream's records, in native byte order. These report their failures. */
#ifndef PREEN_INPUT_READER_H
#define PREEN_INPUT_READER_H

#include "input/input.h"
#include "capture/record_file.h"

enum stream_view {
	VIEW_RAW,
	VIEW_CLEAN, /* cleaned on the way in where there is no clean file; raw for sched streams */
};

/* In bounded memory, and from any thread. Cleaning on the way fills in the stream's counters. */
int stream_scan(const struct input *input, struct stream_info *stream, enum stream_view view,
		const struct stream_visitor *visitor, void *context);

/* The clean view of an overhead stream, read by a second thread. The visitor runs in the caller's.
 */
int stream_scan_ahead(const struct input *input, struct stream_info *stream,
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

/* Starts the progress line for one scan of every stream; progress_end() ends it. */
void scan_progress_begin(const struct input *inputs, size_t count);

/* The caller closes the descriptor. */
int stream_open_raw(struct record_file *file, const struct input *input,
		    const struct stream_info *stream);

#endif
