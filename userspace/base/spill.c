// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <unistd.h>

#include "base/common.h"
#include "base/files.h"
#include "base/message.h"
#include "base/scratch.h"
#include "base/spill.h"

#define READ_BUDGET (4 * MIB)
/* What is read at once should still be in the cache when it is used. */
#define MAX_READ (128 * KIB)

struct spill_cursor {
	const char *next, *end; /* in its buffer */
	struct spill_piece unread;
};

int spill_write(struct spill_file *file, spill_pieces *pieces, const void *rows, size_t size)
{
	struct spill_piece piece = { .size = size };
	int fd, err;

	if (!size)
		return 0;
	pthread_mutex_lock(&file->lock);
	if (!file->size)
		file->fd = scratch_open();
	fd = file->fd;
	piece.offset = file->size;
	file->size += size;
	pthread_mutex_unlock(&file->lock);
	if (fd < 0)
		return fd;
	err = write_fully(fd, rows, size, (off_t)piece.offset);
	return err ? fail_errno(-err, SCRATCH_NAME) : array_add(pieces, piece);
}

int spill_read(const struct spill_file *file, uint64_t offset, void *rows, size_t size)
{
	ssize_t got = read_fully(file->fd, rows, size, (off_t)offset);

	return got == (ssize_t)size ? 0 : fail_errno(got < 0 ? (int)-got : EIO, SCRATCH_NAME);
}

void spill_file_close(struct spill_file *file)
{
	if (file->size && file->fd >= 0)
		close(file->fd);
}

/* The key of a piece's next row, which is read if it is not in the buffer. */
static struct merge_key next_key(void *context, size_t piece)
{
	struct spill_reader *reader = context;
	struct spill_cursor *cursor = &reader->cursors[piece];

	if (cursor->next == cursor->end) {
		char *buffer = reader->buffers + piece * reader->buffer_size;
		size_t size = MIN(cursor->unread.size, reader->buffer_size);

		if (!reader->err)
			reader->err = spill_read(reader->file, cursor->unread.offset, buffer, size);
		if (!size || reader->err)
			return MERGE_END;
		*cursor = (struct spill_cursor){ buffer,
						 buffer + size,
						 { cursor->unread.offset + size,
						   cursor->unread.size - size } };
	}
	return reader->key_of(cursor->next);
}

void spill_reader_open(struct spill_reader *reader, const spill_pieces *pieces)
{
	reader->buffer_size =
		roundup(MIN(READ_BUDGET / pieces->count + 1, MAX_READ), reader->row_size);
	reader->cursors = calloc(pieces->count, sizeof(*reader->cursors));
	reader->buffers = malloc(pieces->count * reader->buffer_size);
	if (!reader->cursors || !reader->buffers) {
		reader->err = fail(ENOMEM, "out of memory");
		return;
	}
	for (size_t i = 0; i < pieces->count; i++)
		reader->cursors[i].unread = pieces->items[i];
	if (merge_start(&reader->merge, pieces->count, next_key, reader))
		reader->err = -ENOMEM;
}

const void *spill_reader_next(struct spill_reader *reader)
{
	struct merge *merge = &reader->merge;

	if (reader->gave_row) {
		reader->cursors[merge_winner(merge)].next += reader->row_size;
		merge_advance(merge, next_key(reader, merge_winner(merge)));
	}
	reader->gave_row = !reader->err && !merge_is_over(merge);
	return reader->gave_row ? reader->cursors[merge_winner(merge)].next : NULL;
}

int spill_reader_close(struct spill_reader *reader)
{
	free(reader->cursors);
	free(reader->buffers);
	free(reader->merge.highs);
	return reader->err;
}
