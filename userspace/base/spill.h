/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sorting more rows than memory should hold: sorted pieces are written to a temporary file, and
 * read back merged. These report their failures.
 */
#pragma once

#include <pthread.h>

#include "base/array.h"
#include "base/merge.h"

/* Several threads can write to one. It starts zeroed, and has no file until it is needed. */
struct spill_file {
	pthread_mutex_t lock;
	int fd;
	uint64_t size;
};

struct spill_piece {
	uint64_t offset, size;
};

typedef ARRAY_OF(struct spill_piece) spill_pieces;

/* Writes @size bytes of sorted rows, and adds them to @pieces. */
int spill_write(struct spill_file *file, spill_pieces *pieces, const void *rows, size_t size);
int spill_read(const struct spill_file *file, uint64_t offset, void *rows, size_t size);
void spill_file_close(struct spill_file *file);

/* The caller sets the first three members, and zeroes the others. */
struct spill_reader {
	const struct spill_file *file;
	size_t row_size;
	struct merge_key (*key_of)(const void *row);

	struct spill_cursor *cursors;
	char *buffers;
	size_t buffer_size;
	struct merge merge;
	bool gave_row;
	int err;
};

/* Takes about 4 MiB. A failure shows in reader->err, here and in the next. */
void spill_reader_open(struct spill_reader *reader, const spill_pieces *pieces);
/* The next row, which lasts until the next call; NULL at the end. Ties go by piece. */
const void *spill_reader_next(struct spill_reader *reader);
/* Returns the first failure. */
int spill_reader_close(struct spill_reader *reader);
