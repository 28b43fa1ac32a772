// SPDX-License-Identifier: GPL-2.0-only
/* The lanes are merged with their strays, and with a heap in which early records wait. */
#include <stdlib.h>

#include "analyze/schedule/early_heap.h"
#include "analyze/schedule/merge.h"
#include "analyze/schedule/strays.h"
#include "base/common.h"
#include "base/message.h"
#include "base/parallel.h"
#include "clean/relay.h"

#define BATCH 256
#define NO_KEY INT64_MAX
/* What the lanes read at a time: all together, and each at most. */
#define BUFFERED_RECORDS ((size_t)1 << 16)
#define MAX_LANE_RECORDS 2048

/* A lane's next record that is in order. */
struct cursor {
	const int64_t *key;
	const struct st_record *record;
};

struct merger {
	ARRAY_OF(struct lane) lanes;
	struct strays strays;
	uint64_t records;

	/* These belong to one merge. */
	struct cursor *cursors; /* by lane */
	struct merge merge;
	const struct held_record *stray; /* the earliest that is left */
	struct early_heap early;
	int err;
};

struct delivery {
	sched_sink *sink;
	void *context;
	int64_t first_key;
	bool stock;
};

static const struct held_record no_record = { .key = NO_KEY };

int merger_open(struct merger **result, const struct run *run)
{
	size_t block_records =
		MIN(BUFFERED_RECORDS / (run->streams.count + 1) + 1, MAX_LANE_RECORDS);
	struct merger *merger = *result = calloc(1, sizeof(*merger));
	int err = 0;

	if (!merger)
		return fail_errno(ENOMEM, "%s", run->name);
	merger->cursors = calloc(run->streams.count + 1, sizeof(*merger->cursors));
	merger->lanes.items = calloc(run->streams.count + 1, sizeof(struct lane));
	if (!merger->cursors || !merger->lanes.items)
		return fail_errno(ENOMEM, "%s", run->name);
	array_for_each(stream, &run->streams) {
		struct lane *lane;

		if (err || stream->info->kind != STREAM_SCHED)
			continue;
		lane = &merger->lanes.items[merger->lanes.count++];
		err = lane_open(lane, stream, block_records);
		merger->records += record_file_count(&lane->file);
	}
	return err ?: strays_find(&merger->strays, merger->lanes.items, merger->lanes.count);
}

void merger_close(struct merger *merger)
{
	if (!merger)
		return;
	array_for_each(lane, &merger->lanes)
		lane_close(lane);
	free(merger->lanes.items);
	free(merger->cursors);
	free(merger->early.entries.items);
	free(merger->early.records.items);
	time_queue_close(&merger->strays.queue);
	free(merger);
}

uint64_t merger_invalid_records(const struct merger *merger)
{
	return merger->strays.invalid_records;
}

/* Moves a lane on to a record that is in order, and returns its key. */
static struct merge_key settle_lane(void *context, size_t number)
{
	struct merger *merger = context;
	struct cursor *cursor = &merger->cursors[number];
	struct lane *lane = &merger->lanes.items[number];

	while (*cursor->key < 0) {
		const struct st_record *record = cursor->record++;
		int64_t key = *cursor->key++;

		if (key == EARLY && early_push(&merger->early, record,
					       sched_record_key(record, (int64_t)record->time)))
			merger->err = -ENOMEM;
		if (key != BLOCK_END)
			continue;
		*cursor = (struct cursor){ lane->keys, lane->records };
		if (!lane_read(lane)) {
			merger->err = merger->err ?: lane->err;
			return MERGE_END;
		}
	}
	return (struct merge_key){ .high = *cursor->key };
}

/* The earliest key among the records that are in no lane. */
static inline uint64_t first_outside(const struct merger *merger)
{
	return MIN(merger->stray->key, merger->early.entries.items->key);
}

static inline void take_outside(struct merger *merger, struct held_record *out)
{
	const struct early_entry *early = merger->early.entries.items;

	if (early->key < merger->stray->key) {
		const struct st_record *record = &merger->early.records.items[early->place];

		*out = (struct held_record){ early->key, record->pid, *record };
		early_pop(&merger->early);
	} else {
		*out = *merger->stray;
		merger->stray = time_queue_next(&merger->strays.queue) ?: &no_record;
	}
}

/* Returns how many records it has put in @batch, which is full unless they are the last. */
static size_t fill_batch(struct merger *merger, struct held_record *restrict batch)
{
	const struct merge merge = merger->merge;
	struct merge_entry winner = { merge.highs[0], merge.lows_and_lanes[0] };
	uint64_t outside = first_outside(merger);
	struct held_record *out = batch;

	for (; out < batch + BATCH; out++) {
		const size_t number = winner.low_and_lane & UINT32_MAX;
		struct cursor *cursor = &merger->cursors[number];
		const struct st_record *record;
		struct merge_key key;

		if (outside <= winner.high) {
			if (outside == NO_KEY)
				break;
			take_outside(merger, out);
			outside = first_outside(merger);
			continue;
		}
		record = cursor->record++;
		key = (struct merge_key){ .high = *++cursor->key };
		out->key = (int64_t)winner.high;
		out->record = *record;
		/* A NAME that is in order has a time, and so the rest of its pid behind it. */
		out->pid = sched_record_pid(record, 1);
		if ((int64_t)key.high < 0) {
			key = settle_lane(merger, number);
			outside = first_outside(merger);
		}
		winner = merge_replay(merge, number, key);
	}
	merge.highs[0] = winner.high;
	merge.lows_and_lanes[0] = winner.low_and_lane;
	return out - batch;
}

/* It goes by batches, so that a mispredicted branch in the sink does not stall the merge. */
static int merge_lanes(void *source, const struct stream_visitor *visitor, void *context)
{
	struct held_record batch[BATCH];
	struct merger *merger = source;
	size_t count = BATCH;
	int err;

	merger->stray = time_queue_next(&merger->strays.queue) ?: &no_record;
	err = early_push(&merger->early, &no_record.record, NO_KEY) ?:
		      merge_start(&merger->merge, merger->lanes.count, settle_lane, merger);
	while (!err && !merger->err && count == BATCH) {
		count = fill_batch(merger, batch);
		err = merger->err ?: visitor->visit(context, batch, count);
	}
	return err ?: merger->err;
}

/* Without a time, a stock kernel's NAME lacks the record behind it that has the rest of its pid. */
static inline bool is_delivered(const struct delivery *to, const struct held_record *held)
{
	return held->key >= to->first_key &&
	       (held->key >= SCHED_RANKS || !to->stock || held->record.type > ST_PARAM);
}

static int deliver(void *context, const void *batch, size_t count)
{
	const struct delivery to = *(const struct delivery *)context;
	const struct held_record *held = batch;
	int err = 0;

	for (; count && !err; count--, held++)
		if (is_delivered(&to, held))
			err = to.sink(to.context, &held->record, held->pid,
				      (int64_t)((uint64_t)held->key / SCHED_RANKS));
	return err;
}

int merger_run(struct merger *merger, int64_t from, sched_sink *sink, void *context)
{
	static const struct stream_visitor visitor = { .visit = deliver };
	static const int64_t no_block = BLOCK_END;
	struct delivery to = { sink, context, from * SCHED_RANKS, merger->strays.stock };
	int err;

	for (size_t i = 0; i < merger->lanes.count; i++) {
		struct lane *lane = &merger->lanes.items[i];

		lane_seek(lane, from);
		merger->cursors[i] = (struct cursor){ &no_block, lane->records };
	}
	merger->early.entries.count = merger->early.records.count = 0;
	if (merger->records < RELAY_WORTH_RECORDS || parallel_cores() == 1)
		err = merge_lanes(merger, &visitor, &to);
	else
		err = relay_scan(merge_lanes, merger, sizeof(struct held_record), &visitor, &to);
	free(merger->merge.highs);
	merger->merge.highs = NULL;
	return time_queue_rewind(&merger->strays.queue) ?: err;
}

int schedule_merge(const struct run *run, sched_sink *sink, void *context, uint64_t *invalid)
{
	struct merger *merger;
	int err = merger_open(&merger, run);

	if (!err) {
		*invalid += merger->strays.invalid_records;
		err = merger_run(merger, 0, sink, context);
	}
	merger_close(merger);
	return err;
}
