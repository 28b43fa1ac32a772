/* SPDX-License-Identifier: GPL-2.0-only */
/* A stream's records, in native byte order and in bounded memory. These report their failures. */
#pragma once

#include "capture/record_file.h"
#include "clean/shares.h"
#include "input/run.h"

enum stream_view {
	VIEW_RAW,
	VIEW_CLEAN, /* cleaned on the way in where there is no clean file; raw for sched streams */
};

/* From any thread. Cleaning on the way fills in the stream's counters. */
int stream_scan(const struct input *input, struct stream_info *stream, enum stream_view view,
		const struct stream_visitor *visitor, void *context);

/* The clean view of a source that is a stream. The visitor runs in the caller's thread. */
int sample_source_scan(const struct sample_source *source, const struct stream_visitor *visitor,
		       void *context);

/* The same in several threads. It may return SHARES_FAILED. */
int sample_source_scan_shares(const struct sample_source *source, const struct shares *shares);

/* Starts the progress line for one scan of every stream; progress_end() ends it. */
void scan_progress_begin(const struct input *inputs, size_t count);

/* The caller closes the descriptor. */
int stream_open_raw(struct record_file *file, const struct input *input,
		    const struct stream_info *stream);
