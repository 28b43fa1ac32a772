/* SPDX-License-Identifier: GPL-2.0-only */
/* An input is a file, a pipe or a capture that a command was given, opened and recognised. */
#pragma once

#include "input/detect.h"

struct input_options {
	double clock_hz; /* --clock-rate; 0 if not given */
	struct data_type forced; /* --input-format; without a format if not given */
	bool forced_byte_order;
	const char *event_table; /* --event-table; NULL if not given */
};

struct input {
	const char *path; /* in an archive, that of the archive and then its own name */
	const struct input_format *format;
	void *state; /* the format's own */
	struct run *run; /* NULL unless runs_open() opened it */
	/*
	 * Every input has a manifest, for its clock and its events. That of a bare trace has one
	 * stream, so that it reads like a capture. Each stream's count of records is its file's.
	 */
	struct manifest manifest;
	int fd; /* the directory, or a file that can seek; for a packed capture, its manifest */
	bool is_directory;
	struct packed_file *packed; /* what it was unpacked from; NULL if it was not packed */
	bool spooled; /* it is a pipe, which has been copied to a temporary file */
	bool is_listed; /* it was found in a directory or an archive, and not named itself */
	bool has_manifest; /* one was read: a capture, or a file that lies beside its own */
	bool size_differs; /* some file of a complete capture is not as long as it was */
	uint64_t size; /* of the file, or of all raw files */
};

/* For a @path that stands for one input. Reports its failures, and also a partial last record. */
int input_open(struct input *input, const char *path, const struct input_options *options);
void input_close(struct input *input);
