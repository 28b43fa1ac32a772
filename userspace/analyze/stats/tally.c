// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analyze/stats/tally.h"
#include "base/common.h"
#include "base/files.h"
#include "base/message.h"
#include "base/scratch.h"

#define DIGIT_BITS 11
#define DIGITS (1 << DIGIT_BITS)
#define VALUE_PLACES 6
#define ROW_PLACES 3
#define MERGE_ENTRIES (4 * MIB / sizeof(struct tally_entry))

/* What has been read of a run. */
struct cursor {
	struct tally_entry *next, *end, *buffer;
	struct tally_run unread;
};

/* The next entry of a run. */
struct head {
	uint64_t bits;
	uint32_t row, run;
};

void tally_file_init(struct tally_file *file)
{
	*file = (struct tally_file){ .lock = PTHREAD_MUTEX_INITIALIZER, .fd = -1 };
}

void tally_file_close(struct tally_file *file)
{
	if (file->fd >= 0)
		close(file->fd);
}

int tally_init(struct tally *tally, struct tally_file *file, size_t capacity)
{
	*tally = (struct tally){ .file = file, .capacity = capacity };
	tally->entries = malloc(capacity * sizeof(*tally->entries));
	tally->scratch = malloc(capacity * sizeof(*tally->entries));
	return tally->entries && tally->scratch ? 0 : fail_errno(ENOMEM, "counting samples");
}

void tally_free(struct tally *tally)
{
	free(tally->entries);
	free(tally->scratch);
	free(tally->runs.items);
}

void tally_clear(struct tally *tally)
{
	tally->count = tally->sorted = tally->runs.count = 0;
}

/* Doubles that are not negative sort like their bits. */
static uint64_t bits_of(const struct tally_entry *entry)
{
	uint64_t bits;

	memcpy(&bits, &entry->value, sizeof(bits));
	return bits;
}

static unsigned int digit_of(const struct tally_entry *entry, unsigned int place)
{
	if (place >= VALUE_PLACES)
		return entry->row >> (place - VALUE_PLACES) * DIGIT_BITS & (DIGITS - 1);
	return bits_of(entry) >> place * DIGIT_BITS & (DIGITS - 1);
}

static void sort_by_place(struct tally *tally, unsigned int place)
{
	struct tally_entry *from = tally->entries, *to = tally->scratch;
	uint32_t starts[DIGITS] = { 0 }, total = 0;

	for (size_t i = 0; i < tally->count; i++)
		starts[digit_of(&from[i], place)]++;
	if (starts[digit_of(from, place)] == tally->count)
		return;
	for (unsigned int digit = 0; digit < DIGITS; digit++) {
		uint32_t count = starts[digit];

		starts[digit] = total;
		total += count;
	}
	for (size_t i = 0; i < tally->count; i++)
		to[starts[digit_of(&from[i], place)]++] = from[i];
	tally->entries = to;
	tally->scratch = from;
}

static bool can_join(const struct tally_entry *a, const struct tally_entry *b)
{
	return a->value == b->value && a->row == b->row && a->count <= UINT32_MAX - b->count;
}

static void sort_and_join(struct tally *tally)
{
	struct tally_entry *last;

	if (tally->sorted == tally->count)
		return;
	for (unsigned int place = 0; place < VALUE_PLACES + ROW_PLACES; place++)
		sort_by_place(tally, place);
	last = tally->entries;
	for (size_t i = 1; i < tally->count; i++) {
		if (can_join(last, &tally->entries[i]))
			last->count += tally->entries[i].count;
		else
			*++last = tally->entries[i];
	}
	tally->sorted = tally->count = last + 1 - tally->entries;
}

static off_t offset_of(uint64_t entry)
{
	return (off_t)(entry * sizeof(struct tally_entry));
}

static int spill(struct tally *tally)
{
	struct tally_file *file = tally->file;
	struct tally_run run = { .count = tally->count };
	int fd, err;

	pthread_mutex_lock(&file->lock);
	if (file->fd < 0)
		file->fd = scratch_open();
	fd = file->fd;
	run.first = file->entries;
	file->entries += run.count;
	pthread_mutex_unlock(&file->lock);
	if (fd < 0)
		return fd;
	err = write_fully(fd, tally->entries, tally->count * sizeof(*tally->entries),
			  offset_of(run.first));
	tally->count = tally->sorted = 0;
	return err ? fail_errno(-err, SCRATCH_NAME) : array_add(&tally->runs, run);
}

int tally_add(struct tally *tally, struct tally_entry entry)
{
	tally->entries[tally->count++] = entry;
	if (tally->count < tally->capacity)
		return 0;
	sort_and_join(tally);
	return tally->count > tally->capacity / 2 ? spill(tally) : 0;
}

int tally_absorb(struct tally *tally, struct tally *from)
{
	int err = 0;

	for (size_t i = 0; i < from->runs.count && !err; i++)
		err = array_add(&tally->runs, from->runs.items[i]);
	for (size_t i = 0; i < from->count && !err; i++)
		err = tally_add(tally, from->entries[i]);
	tally_clear(from);
	return err;
}

static int refill(struct cursor *cursor, int fd, size_t room)
{
	size_t count = MIN(cursor->unread.count, room), size = count * sizeof(*cursor->buffer);
	ssize_t got = read_fully(fd, cursor->buffer, size, offset_of(cursor->unread.first));

	cursor->next = cursor->buffer;
	cursor->end = cursor->buffer + count;
	cursor->unread.first += count;
	cursor->unread.count -= count;
	return got == (ssize_t)size ? 0 : fail_errno(got < 0 ? (int)-got : EIO, SCRATCH_NAME);
}

static struct head head_of(const struct cursor *cursors, size_t run)
{
	return (struct head){ bits_of(cursors[run].next), cursors[run].next->row, run };
}

static bool comes_before(const struct head *a, const struct head *b)
{
	return a->row < (uint64_t)b->row + (a->bits < b->bits);
}

/* Fills the hole at @top. Most heads belong near the bottom, so it goes there first, unbranched. */
static void sift(struct head *heap, size_t count, size_t top, struct head head)
{
	size_t at = top;

	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		if (child + 1 < count)
			child += comes_before(&heap[child + 1], &heap[child]);
		heap[at] = heap[child];
	}
	for (; at > top && comes_before(&head, &heap[(at - 1) / 2]); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = head;
}

static int merge(struct tally *tally, void (*visit)(void *, const struct tally_entry *),
		 void *context)
{
	size_t count = tally->runs.count, room = MERGE_ENTRIES / count + 1;
	struct tally_entry *buffers = malloc(count * room * sizeof(*buffers));
	struct cursor *cursors = malloc(count * sizeof(*cursors));
	struct head *heap = calloc(count, sizeof(*heap));
	int err = 0;

	if (!buffers || !cursors || !heap) {
		err = fail_errno(ENOMEM, "counting samples");
		count = 0;
	}
	for (size_t i = count; i-- && !err;) {
		cursors[i] = (struct cursor){ .buffer = buffers + i * room,
					      .unread = tally->runs.items[i] };
		err = refill(&cursors[i], tally->file->fd, room);
		if (!err)
			sift(heap, count, i, head_of(cursors, i));
	}
	while (count && !err) {
		struct cursor *cursor = &cursors[heap->run];

		visit(context, cursor->next++);
		if (cursor->next == cursor->end)
			err = refill(cursor, tally->file->fd, room);
		count -= cursor->next == cursor->end;
		sift(heap, count, 0,
		     cursor->next == cursor->end ? heap[count] : head_of(cursors, heap->run));
	}
	free(buffers);
	free(cursors);
	free(heap);
	return err;
}

int tally_walk(struct tally *tally, void (*visit)(void *context, const struct tally_entry *entry),
	       void *context)
{
	sort_and_join(tally);
	if (tally->runs.count) {
		int err = tally->count ? spill(tally) : 0;

		return err ? err : merge(tally, visit, context);
	}
	for (size_t i = 0; i < tally->count; i++)
		visit(context, &tally->entries[i]);
	return 0;
}
