/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Files of records, read and written a block at a time. Callers see records in native byte order,
 * whatever the file's is, and need little memory however long it is. These report their failures.
 */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/output.h"
#include "core/parts.h"
#include "core/stream.h"

/* A scan reads this many records at a time, so that they stay in the second-level cache. */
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
	bool foreign; /* it is in the other byte order */
	bool durable; /* it is being written and will be synced, so the disk may start early */
	const struct record_file *replaces; /* if not NULL, leaves the cache as this is written */
	const struct stream_parts *parts; /* may be NULL; their stray bytes are as good as absent */
	uint64_t size; /* the bytes that count: a scan ends there, and a write goes there */
	char path[PATH_MAX]; /* for messages */
};

/* Fills in the size, given the other members. */
int record_file_measure(struct record_file *file);

static inline uint64_t record_file_count(const struct record_file *file)
{
	return file->size / stream_record_size(file->kind);
}

/* Reads bytes in the file's own order, and fails if there are too few. */
int record_file_read_bytes(const struct record_file *file, uint64_t offset, void *data,
			   size_t size);

/* These visit every record, or those from index @first to just before @end. */
int record_file_scan(const struct record_file *file, const struct stream_visitor *visitor,
		     void *context);
int record_file_scan_range(const struct record_file *file, uint64_t first, uint64_t end,
			   const struct stream_visitor *visitor, void *context);

/* Begins @output, and makes @file an empty, native file on it. End with output_finish(). */
int record_file_create(struct record_file *file, struct output_file *output, const char *path,
		       enum stream_kind kind);

/* A visitor that appends to the struct record_file that is its context. */
extern const struct stream_visitor record_file_writer;

/* Appends the bytes that follow the last whole record of @source. */
int record_file_append_tail(struct record_file *file, const struct record_file *source);
