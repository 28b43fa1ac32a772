// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/time_queue.h"
#include "base/time_sort.h"

static int sort_held(struct time_queue *queue)
{
	size_t rows = queue->keeps_order ? 0 : queue->held.count / queue->row_size;

	return time_sort(queue->held.items, rows, queue->row_size);
}

static int64_t time_at(const struct time_queue *queue, size_t offset)
{
	return *(const int64_t *)(queue->held.items + offset);
}

/* Writes the held rows but for the @kept latest. If they follow the last piece, they extend it. */
static int spill(struct time_queue *queue, size_t kept)
{
	const size_t size = queue->held.count - kept * queue->row_size;
	spill_pieces *pieces = &queue->pieces;
	int err = sort_held(queue) ?: spill_write(&queue->file, pieces, queue->held.items, size);

	if (err)
		return err;
	if (pieces->count > 1 && (queue->keeps_order || time_at(queue, 0) >= queue->spilled_until))
		pieces->items[--pieces->count - 1].size += size;
	queue->spilled_until = time_at(queue, size - queue->row_size);
	queue->held.count -= size;
	memmove(queue->held.items, queue->held.items + size, queue->held.count);
	return 0;
}

int time_queue_add_many(struct time_queue *queue, const void *rows, size_t count)
{
	const size_t room = queue->held_rows * queue->row_size;
	const char *next = rows, *end = next + count * queue->row_size;

	while (next < end) {
		/*
		 * With some kept back, rows that come nearly in order make one piece, and need no
		 * merge.
		 */
		int err = queue->held.count == room ? spill(queue, queue->held_rows / 8) :
						      array_reserve(&queue->held, room);
		size_t size = MIN((size_t)(end - next), room - queue->held.count);

		if (err)
			return err;
		memcpy(queue->held.items + queue->held.count, next, size);
		queue->held.count += size;
		next += size;
	}
	return 0;
}

/* With the sign bit flipped, signed times compare as unsigned numbers. */
static struct merge_key time_key(const void *row)
{
	return (struct merge_key){ .high = *(const uint64_t *)row ^ 1ULL << 63 };
}

static int open_reader(struct time_queue *queue)
{
	queue->reader = (struct spill_reader){ .file = &queue->file,
					       .row_size = queue->row_size,
					       .key_of = time_key };
	spill_reader_open(&queue->reader, &queue->pieces);
	return queue->reader.err;
}

int time_queue_sort(struct time_queue *queue)
{
	int err = queue->pieces.count ? spill(queue, 0) : sort_held(queue);

	if (err || !queue->pieces.count)
		return err;
	free(queue->held.items);
	queue->held.items = NULL;
	return open_reader(queue);
}

int time_queue_rewind(struct time_queue *queue)
{
	queue->taken = 0;
	if (!queue->pieces.count || queue->reader.err)
		return queue->reader.err;
	spill_reader_close(&queue->reader);
	return open_reader(queue);
}

const void *time_queue_next(struct time_queue *queue)
{
	if (queue->pieces.count)
		return spill_reader_next(&queue->reader);
	if (queue->taken == queue->held.count)
		return NULL;
	queue->taken += queue->row_size;
	return queue->held.items + queue->taken - queue->row_size;
}

int time_queue_close(struct time_queue *queue)
{
	spill_file_close(&queue->file);
	free(queue->pieces.items);
	free(queue->held.items);
	return spill_reader_close(&queue->reader);
}
