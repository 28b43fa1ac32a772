// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/time_queue.h"
#include "base/time_sort.h"
#include "base/common.h"
#include "base/files.h"
#include "base/message.h"
#include "base/scratch.h"

#define READ_ROWS 512

/* One sorted filling of the memory. */
struct run {
	int64_t time; /* of its next row */
	const char *next, *end; /* in the buffer */
	char *buffer;
	uint64_t unread, stop; /* rows of the file */
};

static int sort_held(struct time_queue *queue)
{
	return queue->keeps_order ? 0 :
				    time_sort(queue->held.items,
					      queue->held.count / queue->row_size, queue->row_size);
}

static int spill(struct time_queue *queue)
{
	int err = sort_held(queue);

	if (err)
		return err;
	if (!queue->spilled_rows)
		queue->fd = scratch_open();
	if (queue->fd < 0)
		return queue->fd;
	queue->spilled_rows += queue->held.count / queue->row_size;
	err = write_fully(queue->fd, queue->held.items, queue->held.count, FILE_POSITION);
	queue->held.count = 0;
	return err ? fail_errno(-err, SCRATCH_NAME) : 0;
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

/* Leaves next at end only if the run is over. */
static int settle_run(const struct time_queue *queue, struct run *run)
{
	if (run->next == run->end && run->unread < run->stop) {
		size_t rows = MIN(run->stop - run->unread, READ_ROWS),
		       size = rows * queue->row_size;
		ssize_t got = read_fully(queue->fd, run->buffer, size,
					 (off_t)(run->unread * queue->row_size));

		if (got != (ssize_t)size)
			return fail_errno(got < 0 ? (int)-got : EIO, SCRATCH_NAME);
		run->next = run->buffer;
		run->end = run->buffer + size;
		run->unread += rows;
	}
	if (run->next != run->end && !queue->keeps_order)
		memcpy(&run->time, run->next, sizeof(run->time));
	return 0;
}

/* Few runs overlap in time, so the first rarely has far to go. */
static void place_first(struct run *runs, size_t count)
{
	for (; count > 1; runs++, count--) {
		struct run first;

		if (runs[0].time < runs[1].time ||
		    (runs[0].time == runs[1].time && runs[0].stop < runs[1].stop))
			return;
		first = runs[0];
		runs[0] = runs[1];
		runs[1] = first;
	}
}

static int merge_runs(const struct time_queue *queue, struct run *runs, size_t count, char *buffers,
		      void (*visit)(void *context, const void *row), void *context)
{
	int err = 0;

	for (size_t i = count; i-- && !err;) {
		runs[i].buffer = buffers + i * READ_ROWS * queue->row_size;
		runs[i].unread = (uint64_t)i * queue->held_rows;
		runs[i].stop = MIN(runs[i].unread + queue->held_rows, queue->spilled_rows);
		err = settle_run(queue, &runs[i]);
		place_first(&runs[i], count - i);
	}
	while (count && !err) {
		visit(context, runs->next);
		runs->next += queue->row_size;
		err = settle_run(queue, runs);
		if (runs->next == runs->end) {
			runs++;
			count--;
		} else {
			place_first(runs, count);
		}
	}
	return err;
}

int time_queue_drain(struct time_queue *queue, void (*visit)(void *context, const void *row),
		     void *context)
{
	size_t count;
	struct run *runs;
	char *buffers;
	int err = queue->spilled_rows ? spill(queue) : sort_held(queue);

	for (size_t at = 0; at < queue->held.count && !err; at += queue->row_size)
		visit(context, queue->held.items + at);
	if (err || !queue->spilled_rows)
		return err;
	count = (queue->spilled_rows - 1) / queue->held_rows + 1;
	runs = calloc(count, sizeof(*runs));
	buffers = calloc(count, READ_ROWS * queue->row_size);
	err = runs && buffers ? merge_runs(queue, runs, count, buffers, visit, context) :
				fail(ENOMEM, "out of memory");
	free(runs);
	free(buffers);
	return err;
}

void time_queue_free(struct time_queue *queue)
{
	if (queue->spilled_rows)
		close(queue->fd);
	free(queue->held.items);
}
