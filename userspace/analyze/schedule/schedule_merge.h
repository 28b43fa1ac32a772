/* SPDX-License-Identifier: GPL-2.0-only */
/* The records of all sched_trace streams, in time order. */
#ifndef PREEN_ANALYZE_SCHEDULE_SCHEDULE_MERGE_H
#define PREEN_ANALYZE_SCHEDULE_SCHEDULE_MERGE_H

#include "base/array.h"
#include "input/reader.h"

struct merged_record {
	int64_t key; /* the time, and below it a rank that settles ties between streams */
	const struct st_record *record;
};

#define MERGE_RANK_BITS 2
#define MERGE_TIME_LIMIT (INT64_MAX >> MERGE_RANK_BITS)

struct merge_lane;
struct merge_extent;

struct schedule_merge {
	size_t type_counts[ST_TYPE_END];
	uint64_t invalid_records;
	bool stock;

	ARRAY_OF(struct merge_lane) lanes; /* one for each stream */
	ARRAY_OF(struct merge_extent) extents; /* by address; empty if all lanes are of one run */
	const struct input *capture; /* of that one run */
	ARRAY_OF(struct merged_record) strays; /* records that were logged late, sorted */
	size_t next_stray;
	ARRAY_OF(struct merged_record) pending; /* a heap of those that were logged early */
	ARRAY_OF(struct merge_entry) tree;
};

/* Of the inputs that share @run, or of all if it is NULL. Reports failures; close it either way. */
int schedule_merge_open(struct schedule_merge *merge, struct input *inputs, size_t count,
			const struct input *run);
void schedule_merge_close(struct schedule_merge *merge);

/*
 * Fills @batch, and returns how far; 0 at the end. Records without a time come first, at 0. A NAME
 * has one only if the record behind it in memory describes its task.
 */
size_t schedule_merge_next(struct schedule_merge *merge, struct merged_record *batch, size_t size);

/* The time of @record, in a stream that stops at @end; 0 if it has none, -1 if it is invalid. */
static inline int64_t sched_record_time(const struct st_record *record, const struct st_record *end)
{
	if (record->type == ST_NAME && record + 1 < end && st_names(record, record + 1))
		record++;
	if (record->type > ST_PARAM && record->type < ST_TYPE_END)
		return record->time < MERGE_TIME_LIMIT ? (int64_t)record->time : -1;
	return record->type == ST_NAME || record->type == ST_PARAM ? 0 : -1;
}

/* The capture that holds @record; NULL for a bare file. */
const struct input *schedule_merge_find_capture(const struct schedule_merge *merge,
						const struct st_record *record);

static inline const struct input *merged_capture(const struct schedule_merge *merge,
						 const struct merged_record *merged)
{
	return merge->extents.count ? schedule_merge_find_capture(merge, merged->record) :
				      merge->capture;
}

static inline int64_t merged_time(const struct merged_record *merged)
{
	return merged->key >> MERGE_RANK_BITS;
}

#endif
