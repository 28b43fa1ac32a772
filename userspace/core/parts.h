/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The parts of a file that was joined from several, by `cat` or `>>`. Nothing is lost between two
 * parts, and no sample spans them. An ordinary file is one part.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct stream_part {
	uint64_t first; /* the index of its first record in the stream */
	uint64_t offset; /* of that record in the file */
	uint64_t stray_bytes; /* right before that: what is left of a record that was cut */
	uint64_t lost; /* only known if there are several parts */
	/*
	 * Counts from 0, and rises where a CPU comes again with its clock or its numbers set back.
	 */
	unsigned int recording;
	bool continues; /* its clock goes on from that of the part before */
	int64_t start_time; /* the first time field; -1 if none was found */
	int64_t epoch; /* the ticks of the wraps that came before that, on the run's timeline */
};

/* A growing array (base/array.h). It is empty for a stream that preen has recorded itself. */
struct stream_parts {
	struct stream_part *items;
	size_t count, capacity;
	bool has_wide_times; /* they show that the clock has more than 32 bits */
	bool has_marks; /* some were seen, so `ftsort` has cleaned the file */
};

/* The number of the part that holds the record at @index; 0 if there are no parts. */
static inline size_t part_at(const struct stream_parts *parts, uint64_t index)
{
	size_t low = 0, high = parts->count;

	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		if (parts->items[middle].first <= index)
			low = middle;
		else
			high = middle;
	}
	return low;
}

static inline uint64_t part_first(const struct stream_parts *parts, size_t number)
{
	return number ? parts->items[number].first : 0;
}

/* The index behind its last record. The last part has no end. */
static inline uint64_t part_end(const struct stream_parts *parts, size_t number)
{
	return number + 1 < parts->count ? parts->items[number + 1].first : UINT64_MAX;
}

static inline uint64_t parts_lost(const struct stream_parts *parts)
{
	uint64_t lost = 0;

	for (size_t i = 0; i < parts->count; i++)
		lost += parts->items[i].lost;
	return lost;
}

/* In the whole file. */
static inline uint64_t parts_stray_bytes(const struct stream_parts *parts, size_t record_size)
{
	const struct stream_part *last = parts->count ? &parts->items[parts->count - 1] : NULL;

	return last ? last->offset - last->first * record_size : 0;
}
