// SPDX-License-Identifier: GPL-2.0-only
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/time_sort.h"
#include "base/array.h"
#include "base/common.h"

/* So many are sorted completely while they are in the cache. */
#define CACHED_ROWS 512

struct sorter {
	size_t row_size;
	ARRAY_OF(char) spare;
};

static int64_t time_of(const char *row)
{
	return *(const int64_t *)row;
}

static size_t time_count_until(const void *rows, size_t count, size_t row_size, int64_t time)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (time_of((const char *)rows + middle * row_size) <= time)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

/* Rows are a few words long, which this copies without a call. */
static inline void copy_row(char *to, const char *from, size_t size)
{
	const size_t word = sizeof(int64_t);

	for (size_t done = 0; done + word < size; done += word)
		memcpy(to + done, from + done, word);
	memcpy(to + size - word, from + size - word, word);
}

/* Merges the @count rows at @out with those that follow them, up to @end. */
static int merge(struct sorter *sorter, char *out, size_t count, const char *end)
{
	const size_t size = sorter->row_size;
	const char *right = out + count * size;
	const char *left, *left_end;

	if (array_reserve(&sorter->spare, MAX(count * size, 1)))
		return -ENOMEM;
	left = memcpy(sorter->spare.items, out, count * size);
	left_end = left + count * size;
	for (; left < left_end && right < end; out += size) {
		bool from_right = time_of(right) < time_of(left);

		copy_row(out, from_right ? right : left, size);
		right += from_right * size;
		left += !from_right * size;
	}
	memcpy(out, left, left_end - left);
	return 0;
}

/* Sorts rows whose stretches of @width are sorted already. */
static int merge_stretches(struct sorter *sorter, char *rows, size_t count, size_t width)
{
	const size_t row_size = sorter->row_size;
	int err = 0;

	for (; width < count && !err; width *= 2) {
		for (size_t first = 0; first + width < count && !err; first += 2 * width) {
			char *left = rows + first * row_size;
			char *right = left + width * row_size;
			size_t end = count - first > 2 * width ? first + 2 * width : count;
			size_t placed;

			if (time_of(right - row_size) <= time_of(right))
				continue;
			placed = time_count_until(left, width, row_size, time_of(right));
			err = merge(sorter, left + placed * row_size, width - placed,
				    rows + end * row_size);
		}
	}
	return err;
}

int time_sort(void *rows, size_t count, size_t row_size)
{
	struct sorter sorter = { .row_size = row_size };
	int err = 0;

	for (size_t first = 0; first < count && !err; first += CACHED_ROWS)
		err = merge_stretches(&sorter, (char *)rows + first * row_size,
				      MIN(count - first, CACHED_ROWS), 1);
	err = err ?: merge_stretches(&sorter, rows, count, CACHED_ROWS);
	free(sorter.spare.items);
	return err;
}
