/* SPDX-License-Identifier: GPL-2.0-only */
/* Files of records, read and written a block at a time. These report their failures. */
#ifndef PREEN_CAPTURE_RECORD_FILE_H
#define PREEN_CAPTURE_RECORD_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "core/stream.h"

/* The most in a block: few enough to stay in the second-level cache while they are used. */
#define READ_RECORDS ((size_t)8192)

struct stream_visitor {
	/* Gets every record in order, a block at a time; non-zero ends the scan with that value. */
	int (*visit)(void *context, const void *records, size_t count);
	/*
	 * Optional, and faster on bare files: forget what was visited. It is called at most once,
	 * when a verdict came too late for its record, and the scan then starts again.
	 */
	void (*restart)(void *context);
};

struct record_file {
	int fd;
	enum stream_kind kind;
	bool foreign;
	bool durable; /* for writing: it will be synced, so the disk may as well start early */
	const struct record_file *replaces; /* for writing; optional */
	uint64_t size; /* when it was opened: what is added later is not read */
	char path[PATH_MAX]; /* for messages */
};

/* Fills in the size, given the other members. */
int record_file_measure(struct record_file *file);

static inline uint64_t record_file_count(const struct record_file *file)
{
	return file->size / stream_record_size(file->kind);
}

int record_file_read_bytes(const struct record_file *file, uint64_t offset, void *data,
			   size_t size);

/* These give records in native byte order. */
int record_file_scan(const struct record_file *file, const struct stream_visitor *visitor,
		     void *context);
int record_file_scan_range(const struct record_file *file, uint64_t first, uint64_t end,
			   const struct stream_visitor *visitor, void *context);

/* Its context is a struct record_file, whose size says how much has been written. */
extern const struct stream_visitor record_file_writer;

int record_file_append(struct record_file *file, const void *data, size_t size);

#endif
