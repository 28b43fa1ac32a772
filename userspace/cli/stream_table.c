// SPDX-License-Identifier: GPL-2.0-only
#include "base/common.h"
#include "cli/stream_table.h"

#define UNKNOWN (-1)
#define DROPPED STREAM_COUNTERS /* the count after the sanitizer's */

static int64_t count_of(const struct stream_info *stream, size_t counter)
{
	bool is_known = counter == 0 || (stream->cleaned && stream->kind != STREAM_SCHED);

	if (counter == DROPPED)
		return stream->dropped;
	return is_known ? (int64_t)stream_count_of(stream, counter) : UNKNOWN;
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

		if (total == UNKNOWN)
			table_null(table);
		else
			table_int(table, total);
	}
}

int stream_table_print(FILE *out, enum table_format format, const struct stream_info *streams,
		       size_t count)
{
	struct table_column columns[2 + STREAM_COUNTERS + 1] = { { "name", 0 }, { "kind", 0 } };
	bool for_people = format == TABLE_ALIGNED;
	size_t counters =
		STREAM_COUNTERS + (!for_people || total_of(streams, count, DROPPED) != UNKNOWN);
	struct table *table;

	for (size_t i = 0; i < STREAM_COUNTERS; i++)
		columns[2 + i].name = stream_counters[i].name;
	columns[2 + DROPPED].name = "dropped";
	table = table_begin(out, format, columns, 2 + counters);
	if (!table)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++) {
		table_text(table, streams[i].name);
		table_text(table, stream_kind_name(streams[i].kind));
		put_counts(table, &streams[i], 1, counters);
	}
	if (for_people && count > 1) {
		table_text(table, "total");
		table_text(table, "");
		put_counts(table, streams, count, counters);
	}
	return table_end(table);
}
