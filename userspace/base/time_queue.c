// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "base/time_queue.h"
#include "base/time_sort.h"

static int sort_held(struct time_queue *queue)
{
	size_t rows = queue->keeps_order ? 0 : queue->held.count / queue->row_size;

	return time_sort(queue->held.items, rows, queue->row_size);
}

static int spill(struct time_queue *queue)
{
	int err = sort_held(queue) ?:
				     spill_write(&queue->file, &queue->pieces, queue->held.items,
						 queue->held.count);

	queue->held.count = 0;
	return err;
}

int time_queue_add(struct time_queue *queue, const void *row)
{
	int err = queue->held.count == queue->held_rows * queue->row_size ? spill(queue) : 0;

	if (!err)
		err = array_reserve(&queue->held, queue->held_rows * queue->row_size);
	if (err)
		return err;
	memcpy(queue->held.items + queue->held.count, row, queue->row_size);
	queue->held.count += queue->row_size;
	return 0;
}

/* With the sign bit flipped, signed times compare as unsigned numbers. */
static struct merge_key time_key(const void *row)
{
	return (struct merge_key){ .high = *(const uint64_t *)row ^ 1ULL << 63 };
}

static struct merge_key no_key(const void *row)
{
	return (struct merge_key){ 0 };
}

int time_queue_sort(struct time_queue *queue)
{
	int err = queue->pieces.count ? spill(queue) : sort_held(queue);

	if (err || !queue->pieces.count)
		return err;
	queue->reader = (struct spill_reader){ .file = &queue->file,
					       .row_size = queue->row_size,
					       .key_of = queue->keeps_order ? no_key : time_key };
	spill_reader_open(&queue->reader, &queue->pieces);
	return queue->reader.err;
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
