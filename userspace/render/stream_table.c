// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "base/common.h"
#include "render/stream_table.h"

#define UNKNOWN (-1)
/* The columns are the sanitizer's counters, with `dropped` before the last of them. */
#define DROPPED (STREAM_COUNTERS - 1)
#define UNSTAMPED STREAM_COUNTERS

static int64_t count_of(const struct stream_info *stream, size_t counter)
{
	bool is_known = counter == 0 || stream->counted;

	if (counter == DROPPED)
		return stream->dropped;
	return is_known ? (int64_t)stream_count_of(stream, MIN(counter, DROPPED)) : UNKNOWN;
}

static int64_t total_of(const struct stream_info *streams, size_t count, size_t counter)
{
	int64_t total = UNKNOWN;

	for (size_t i = 0; i < count; i++) {
		int64_t part = count_of(&streams[i], counter);

		if (part != UNKNOWN && __builtin_add_overflow(MAX(total, 0), part, &total))
			return UNKNOWN;
	}
	return total;
}

static void put_counts(struct table *table, const struct stream_info *streams, size_t count,
		       size_t counters)
{
	for (size_t counter = 0; counter < counters; counter++) {
		int64_t total = total_of(streams, count, counter);

		table_int_if(table, total != UNKNOWN, total);
	}
}

static struct table *begin(FILE *out, enum table_format format, bool has_input, size_t counters)
{
	struct table_column columns[3 + STREAM_COUNTERS + 1] = { { "input", 0 },
								 { "stream", 0 },
								 { "kind", 0 } };

	for (size_t i = 0; i < STREAM_COUNTERS; i++)
		columns[3 + i + (i == DROPPED)].name = stream_counters[i].name;
	columns[3 + DROPPED].name = "dropped";
	return table_begin(out, format, columns + !has_input, has_input + 2 + counters);
}

static void put_stream(struct table *table, const struct stream_info *stream, size_t counters)
{
	table_text(table, stream->name);
	table_text(table, stream_kind_name(stream->kind));
	put_counts(table, stream, 1, counters);
}

int stream_table_print(FILE *out, enum table_format format, const struct stream_info *streams,
		       size_t count)
{
	size_t counters = total_of(streams, count, UNSTAMPED) > 0 ?
				  UNSTAMPED + 1 :
				  DROPPED + (total_of(streams, count, DROPPED) != UNKNOWN);
	struct table *table = begin(out, format, false, counters);

	if (!table)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++)
		put_stream(table, &streams[i], counters);
	if (count > 1) {
		table_text(table, "total");
		table_blank(table);
		put_counts(table, streams, count, counters);
	}
	return table_end(table);
}

struct table *stream_table_begin(FILE *out, enum table_format format)
{
	return begin(out, format, true, STREAM_COUNTERS + 1);
}

void stream_table_add(struct table *table, const char *input, const struct stream_info *stream)
{
	table_text(table, input);
	put_stream(table, stream, STREAM_COUNTERS + 1);
}
