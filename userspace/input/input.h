/* SPDX-License-Identifier: GPL-2.0-only */
/* The one opener for everything that a command can be given. */
#ifndef PREEN_INPUT_INPUT_H
#define PREEN_INPUT_INPUT_H

#include "input/formats/alog.h"
#include "input/detect.h"
#include "capture/manifest.h"

struct input_options {
	double clock_hz; /* --clock-rate; 0 if not given */
	struct data_type forced; /* --input-format; DATA_UNKNOWN if not given */
	bool forced_byte_order;
	const char *event_table; /* --event-table; NULL if not given */
};

enum input_kind {
	INPUT_CAPTURE,
	INPUT_TRACE, /* a bare overhead or sched_trace file */
	INPUT_SAMPLES,
	INPUT_ALOG,
};

struct input {
	const char *path;
	enum input_kind kind;
	/*
	 * A bare trace gets a manifest with one stream, so that it reads like a capture. Where
	 * that stream is "cleaned", the file is a .clean, which must not be cleaned again.
	 * Every stream's count of records is that of its file.
	 */
	struct manifest manifest;
	int fd; /* the directory, or a file that can seek: a pipe has been spooled */
	bool spooled;
	bool has_manifest; /* one was read: a capture, or a file that lies beside its own */
	bool size_differs; /* some file of a complete capture is not as long as it was */
	uint64_t size; /* of the file, or of all raw files */
	struct alog alog; /* INPUT_ALOG */
};

/* Whether a clean scan leaves true counters. Those of a clean file are only in a manifest. */
static inline bool input_counts_rules(const struct input *input, const struct stream_info *stream)
{
	return stream->kind != STREAM_SCHED && (!stream->cleaned || input->has_manifest);
}

/* These report their failures, and opening also reports a partial last record. */
int input_open(struct input *input, const char *path, const struct input_options *options);
void input_close(struct input *input);

/* A new descriptor for the raw records of one of the manifest's streams. Read it by offset. */
int input_open_raw(const struct input *input, const struct stream_info *stream);

/* The same for the clean records of an overhead stream that is "cleaned". */
int input_open_clean(const struct input *input, const struct stream_info *stream);

/* A pattern such as cpu0.* names the same records twice. Reports that. */
int inputs_refuse_repeats(const struct input *inputs, size_t count);

/* Completes "it is": "a capture", "a sched_trace file". */
const char *input_describe(const struct input *input);

#endif
