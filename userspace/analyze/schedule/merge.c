// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each stream is in time order, with two exceptions. A RELEASE is often logged early, and waits in
 * a heap until its time has come. And any record can be logged late, a COMPLETION even far behind
 * its place, so a first pass collects those strays and sorts them.
 */
#include <stdlib.h>
#include <unistd.h>

#include "analyze/schedule/clash.h"
#include "analyze/schedule/merge.h"
#include "base/common.h"
#include "base/message.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "base/time_queue.h"
#include "clean/relay.h"
#include "core/byte_order.h"
#include "input/reader.h"

#define BATCH 256
#define NO_KEY INT64_MAX
/* What the lanes read at a time: all together, and each at most. */
#define BUFFERED_RECORDS ((size_t)1 << 16)
#define MAX_LANE_RECORDS 2048
/* A RELEASE looks at the next record's time, and if that is a NAME, at the one behind it. */
#define LOOKAHEAD 2
#define HELD_STRAYS ((size_t)1 << 17)
/* A RELEASE that is earlier than this is a stray too, so that garbage cannot fill the heap. */
#define MAX_EARLY_NS NS_PER_S

/* In place of the key of a record that is not in order. */
enum disorder {
	EARLY = -1,
	STRAY = -2,
	INVALID = -3,
};

/* One stream, a block at a time. */
struct lane {
	size_t next, count; /* of the block's records that have a key */
	int64_t *keys;
	struct st_record
		*records; /* those, and then the ones that the last of them looked ahead to */
	size_t held; /* how many that makes */
	int64_t time; /* of the latest record that was in order */
	uint64_t first; /* the index of the block in the stream */
	struct record_file file;
};

/* A record that has left its lane. */
struct held_record {
	int64_t key;
	uint32_t name_pid; /* only for a NAME, which does not hold all of its pid */
	struct st_record record;
};

/* The heap moves only these. One beyond its end keeps its place for the next record. */
struct early_entry {
	int64_t key;
	size_t place;
};

struct merger {
	ARRAY_OF(struct lane) lanes;
	size_t lane_records;
	struct merge merge;
	struct time_queue strays;
	const struct held_record *stray; /* the earliest that is left */
	ARRAY_OF(struct early_entry) early; /* a heap */
	ARRAY_OF(struct st_record) early_records; /* by place */
	struct clash_search clashes;
	bool stock;
	int err;
};

struct delivery {
	sched_sink *sink;
	void *context;
	bool stock;
};

static const struct held_record no_record = { .key = NO_KEY };

static struct held_record hold_next(const struct lane *lane)
{
	const struct st_record *record = &lane->records[lane->next];
	int64_t time = sched_record_time(record, lane->records + lane->held);

	return (struct held_record){ sched_record_key(record, time), sched_record_pid(record, time),
				     *record };
}

/* Both passes find the same keys, and so agree on the strays. */
static void find_keys(struct lane *lane)
{
	const struct st_record *record = lane->records, *end = record + lane->held;
	int64_t latest = lane->time;

	for (int64_t *key = lane->keys, *last = key + lane->count; key < last; key++, record++) {
		int64_t time = sched_record_time(record, end);
		int64_t lead = record->type == ST_RELEASE && record + 1 < end ?
				       time - sched_record_time(record + 1, end) :
				       0;

		if (time < MAX(latest, 1) || lead > MAX_EARLY_NS)
			*key = time < 0 ? INVALID : STRAY;
		else if (lead > 0)
			*key = EARLY;
		else
			*key = sched_record_key(record, latest = time);
	}
	lane->time = latest;
}

/* False at the stream's end, and after a failure. */
static bool read_block(struct merger *merger, struct lane *lane)
{
	const size_t size = sizeof(struct st_record);
	uint64_t left = record_file_count(&lane->file) - (lane->first += lane->count);

	lane->next = 0;
	lane->count = MIN(left, merger->lane_records);
	lane->held = MIN(left, lane->count + LOOKAHEAD);
	if (left && !merger->err)
		merger->err = record_file_read_bytes(&lane->file, lane->first * size, lane->records,
						     lane->held * size);
	if (!left || merger->err) {
		lane->count = 0;
		return false;
	}
	if (lane->file.foreign)
		st_records_from_foreign(lane->records, lane->records, lane->held);
	find_keys(lane);
	progress_advance(lane->count * size / 2); /* there are two passes */
	return true;
}

static void note_switch(struct merger *merger, const struct lane *lane, size_t index)
{
	const struct st_record *record = &lane->records[index];

	if (record->type != ST_SWITCH_TO || lane->keys[index] == INVALID || merger->err)
		return;
	merger->stock |= st_is_stock(record);
	merger->err = clash_add_switch(&merger->clashes, record, lane->file.path);
}

/* Where a block has no stray, its first and its last switch stand for all. */
static void note_switches(struct merger *merger, const struct lane *lane, bool has_strays)
{
	size_t first = 0, last = lane->count - 1;

	while (first < last && lane->records[first].type != ST_SWITCH_TO)
		first++;
	while (first < last && lane->records[last].type != ST_SWITCH_TO)
		last--;
	for (size_t i = first; i < last; i = has_strays ? i + 1 : last)
		note_switch(merger, lane, i);
	note_switch(merger, lane, last);
}

static void collect_strays(struct merger *merger, struct lane *lane, uint64_t *invalid)
{
	while (read_block(merger, lane)) {
		bool has_strays = false;

		for (size_t i = 0; i < lane->count; i++) {
			if (lane->keys[i] >= EARLY)
				continue;
			lane->next = i;
			has_strays |= lane->records[i].type == ST_SWITCH_TO;
			if (lane->keys[i] == INVALID)
				++*invalid;
			else if (!merger->err)
				merger->err = time_queue_add(
					&merger->strays, (struct held_record[]){ hold_next(lane) });
		}
		note_switches(merger, lane, has_strays);
	}
	lane->first = lane->time = 0;
}

static int add_lane(struct merger *merger, const struct stream *stream, uint64_t *invalid)
{
	struct lane *lane = &merger->lanes.items[merger->lanes.count];
	int err;

	*lane = (struct lane){ 0 };
	err = stream_open_raw(&lane->file, stream->input, stream->info);
	if (err)
		return err;
	merger->lanes.count++;
	lane->keys = malloc(merger->lane_records * sizeof(*lane->keys));
	lane->records = malloc((merger->lane_records + LOOKAHEAD) * sizeof(*lane->records));
	if (!lane->keys || !lane->records)
		return fail_errno(ENOMEM, "%s", lane->file.path);
	collect_strays(merger, lane, invalid);
	return merger->err ?: clash_end_file(&merger->clashes);
}

static void push_early(struct merger *merger, const struct st_record *record, int64_t key)
{
	size_t slot = merger->early.count, place;
	struct early_entry *heap;

	if (slot == merger->early_records.count) {
		if (array_reserve(&merger->early, slot + 1) ||
		    array_add(&merger->early_records, (struct st_record){ 0 })) {
			merger->err = -ENOMEM;
			return;
		}
		merger->early.items[slot].place = slot;
	}
	heap = merger->early.items;
	place = heap[merger->early.count++].place;
	for (; slot && heap[(slot - 1) / 2].key > key; slot = (slot - 1) / 2)
		heap[slot] = heap[(slot - 1) / 2];
	heap[slot] = (struct early_entry){ key, place };
	merger->early_records.items[place] = *record;
}

static void pop_early(struct merger *merger)
{
	struct early_entry *heap = merger->early.items;
	const size_t count = --merger->early.count, freed = heap->place;
	const struct early_entry last = heap[count];
	size_t slot = 0;

	for (size_t child = 1; child < count; slot = child, child = 2 * slot + 1) {
		child += heap[child + 1].key < heap[child].key;
		if (last.key <= heap[child].key)
			break;
		heap[slot] = heap[child];
	}
	heap[slot] = last;
	heap[count].place = freed;
}

/* Moves a lane to its next record that is in order, and returns its key. */
static inline struct merge_key settle_lane(void *context, size_t number)
{
	struct merger *merger = context;
	struct lane *lane = &merger->lanes.items[number];

	for (; lane->next < lane->count || read_block(merger, lane); lane->next++) {
		const struct st_record *record = &lane->records[lane->next];

		if (lane->keys[lane->next] >= 0)
			return (struct merge_key){ .high = lane->keys[lane->next] };
		if (lane->keys[lane->next] == EARLY)
			push_early(merger, record, sched_record_key(record, (int64_t)record->time));
	}
	return MERGE_END;
}

/* Takes the earliest record into @out; false if none is left. */
static inline bool take_next(struct merger *merger, struct held_record *out)
{
	const struct early_entry *early = merger->early.items;
	struct merge *merge = &merger->merge;

	if ((uint64_t)MIN(merger->stray->key, early->key) > merge->highs[0]) {
		struct lane *lane = &merger->lanes.items[merge_winner(merge)];
		const struct st_record *record = &lane->records[lane->next++];

		out->key = (int64_t)merge->highs[0];
		out->record = *record;
		/* A NAME that is in order has a time, and so the rest of its pid behind it. */
		if (record->type == ST_NAME)
			out->name_pid = sched_record_pid(record, 1);
		merge_advance(merge, settle_lane(merger, merge_winner(merge)));
	} else if (early->key < merger->stray->key) {
		out->key = early->key;
		out->record = merger->early_records.items[early->place];
		pop_early(merger);
	} else {
		*out = *merger->stray;
		merger->stray = time_queue_next(&merger->strays) ?: &no_record;
	}
	return out->key != NO_KEY;
}

/* A batch at a time, so that a wrong guess of the processor in the sink does not stall the merge.
 */
static int merge_lanes(void *source, const struct stream_visitor *visitor, void *context)
{
	struct held_record batch[BATCH];
	struct merger *merger = source;
	size_t count = BATCH;
	int err;

	merger->stray = time_queue_next(&merger->strays) ?: &no_record;
	push_early(merger, &no_record.record, NO_KEY);
	err = merge_start(&merger->merge, merger->lanes.count, settle_lane, merger);
	while (!err && !merger->err && count == BATCH) {
		for (count = 0; count < BATCH && take_next(merger, &batch[count]); count++)
			continue;
		err = merger->err ?: visitor->visit(context, batch, count);
	}
	return err ?: merger->err;
}

static int deliver(void *context, const void *batch, size_t count)
{
	const struct delivery *to = context;
	const struct held_record *held = batch;
	int err = 0;

	for (; count && !err; count--, held++)
		/* Without the record behind it, a stock kernel's NAME has only a part of its pid.
		 */
		if (held->key >= SCHED_RANKS || !to->stock || held->record.type > ST_PARAM)
			err = to->sink(to->context, &held->record,
				       held->record.type == ST_NAME ? held->name_pid :
								      st_pid(&held->record),
				       held->key / SCHED_RANKS);
	return err;
}

static int run_merge(struct merger *merger, sched_sink *sink, void *context)
{
	static const struct stream_visitor visitor = { .visit = deliver };
	struct delivery to = { sink, context, merger->stock };
	uint64_t records = 0;

	array_for_each(lane, &merger->lanes)
		records += record_file_count(&lane->file);
	if (records < RELAY_WORTH_RECORDS || parallel_cores() == 1)
		return merge_lanes(merger, &visitor, &to);
	return relay_scan(merge_lanes, merger, sizeof(struct held_record), &visitor, &to);
}

int schedule_merge(const struct run *run, sched_sink *sink, void *context, uint64_t *invalid)
{
	struct merger merger = {
		.lane_records =
			MIN(BUFFERED_RECORDS / (run->streams.count + 1) + 1, MAX_LANE_RECORDS),
		.strays = { .row_size = sizeof(struct held_record), .held_rows = HELD_STRAYS },
	};
	int err = array_reserve(&merger.lanes, run->streams.count);

	array_for_each(stream, &run->streams)
		if (!err && stream->info->kind == STREAM_SCHED)
			err = add_lane(&merger, stream, invalid);
	if (!err)
		err = clash_refuse(&merger.clashes);
	if (!err)
		err = time_queue_sort(&merger.strays) ?: run_merge(&merger, sink, context);
	array_for_each(lane, &merger.lanes) {
		close(lane->file.fd);
		free(lane->keys);
		free(lane->records);
	}
	free(merger.lanes.items);
	free(merger.clashes.closed.items);
	free(merger.early.items);
	free(merger.early_records.items);
	free(merger.merge.highs);
	return time_queue_close(&merger.strays) ?: err;
}
