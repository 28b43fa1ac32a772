// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "sql/row_file.h"
#include "base/common.h"
#include "base/message.h"

#define HELD_BYTES (20 * MIB)
#define JOIN_BYTES (512 * KIB)
#define BLOCK_ROWS 128
/* With a prime, the steps of a binary search do not meet in one slot. */
#define CACHED_BLOCKS 4093

void sql_row_file_init(struct sql_row_file *file, size_t row_size, int *err)
{
	*file = (struct sql_row_file){
		.queue = { .row_size = row_size, .held_rows = HELD_BYTES / row_size }, .err = err
	};
}

void sql_row_file_free(struct sql_row_file *file)
{
	time_queue_close(&file->queue);
	free(file->cached);
	free(file->cache);
}

int sql_row_file_add(struct sql_row_file *file, const void *row)
{
	file->count++;
	return time_queue_add(&file->queue, row);
}

/* Rows that are added in order end up as one piece. */
static int join_pieces(struct sql_row_file *file)
{
	const size_t row_size = file->queue.row_size;
	struct time_queue joined = { row_size, JOIN_BYTES / row_size, .keeps_order = true };
	int err = 0;

	for (const void *row; !err && (row = time_queue_next(&file->queue));)
		err = time_queue_add(&joined, row);
	err = time_queue_close(&file->queue) ?: err;
	file->queue = joined;
	return err ?: time_queue_sort(&file->queue);
}

int sql_row_file_sort(struct sql_row_file *file)
{
	int err = time_queue_sort(&file->queue);

	if (!err && file->queue.pieces.count > 1)
		err = join_pieces(file);
	if (err || !file->queue.pieces.count)
		return err;
	file->cached = calloc(CACHED_BLOCKS, sizeof(*file->cached));
	file->cache = malloc(file->queue.row_size * BLOCK_ROWS * CACHED_BLOCKS);
	return file->cached && file->cache ? 0 : fail(ENOMEM, "out of memory");
}

static void read_block(const struct sql_row_file *file, size_t block, char *rows)
{
	const size_t first = block * BLOCK_ROWS, row_size = file->queue.row_size;
	const size_t size = MIN(file->count - first, BLOCK_ROWS) * row_size;

	if (!*file->err)
		*file->err = spill_read(&file->queue.file, (uint64_t)first * row_size, rows, size);
	if (*file->err)
		memset(rows, 0, size);
}

const void *sql_row_file_get(const struct sql_row_file *file, size_t row)
{
	const size_t block = row / BLOCK_ROWS, slot = block % CACHED_BLOCKS;
	const size_t row_size = file->queue.row_size;
	char *rows;

	if (!file->cache)
		return file->queue.held.items + row * row_size;
	rows = file->cache + slot * BLOCK_ROWS * row_size;
	if (file->cached[slot] != block + 1) {
		file->cached[slot] = block + 1;
		read_block(file, block, rows);
	}
	return rows + row % BLOCK_ROWS * row_size;
}
