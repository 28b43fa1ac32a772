// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each stream is in time order, with two exceptions. A RELEASE is often logged early, and waits in
 * a heap until its time has come. And any record can be logged late, a COMPLETION even far behind
 * its place, so a first pass collects those strays and sorts them.
 */
#include <stdlib.h>
#include <unistd.h>

#include "analyze/schedule/merge.h"
#include "base/common.h"
#include "base/message.h"
#include "base/progress.h"
#include "base/time_queue.h"
#include "core/byte_order.h"
#include "input/reader.h"

#define RANKS 4
#define NO_KEY INT64_MAX
/* What the lanes read at a time: all together, and each at most. */
#define BUFFERED_RECORDS ((size_t)1 << 16)
#define MAX_LANE_RECORDS 2048
/* A RELEASE looks at the next record's time, and if that is a NAME, at the one behind it. */
#define LOOKAHEAD 2
#define HELD_STRAYS ((size_t)1 << 17)
/* A RELEASE that is earlier than this is a stray too, so that garbage cannot fill the heap. */
#define MAX_EARLY_NS NS_PER_S

enum timing {
	IN_ORDER,
	EARLY,
	STRAY,
};

/* One stream. */
struct lane {
	struct st_record *next, *end; /* in the buffer */
	int64_t time; /* of the latest record that was in order */
	uint64_t unread; /* the index of the first record that is not in the buffer */
	struct st_record *buffer;
	struct record_file file;
	struct st_record first_switch, last_switch; /* zeroed if there is none */
};

/* A record that has left its lane. */
struct held_record {
	int64_t key;
	uint32_t pid;
	struct st_record record;
};

struct merger {
	ARRAY_OF(struct lane) lanes;
	size_t lane_records;
	struct time_queue strays;
	ARRAY_OF(struct held_record) early; /* a heap */
	bool stock;
	int err;
};

/* On a coarse clock, a job is still released before it runs, and leaves before it arrives. */
static int64_t key_of(const struct st_record *record, int64_t time)
{
	static const uint8_t ranks[ST_TYPE_END] = {
		[ST_NAME] = 2,	 [ST_BLOCK] = 1,     [ST_SWITCH_AWAY] = 1,
		[ST_RESUME] = 2, [ST_SWITCH_TO] = 2, [ST_COMPLETION] = 1,
	};

	return time * RANKS + ranks[record->type];
}

static struct held_record hold(const struct st_record *record, int64_t time)
{
	return (struct held_record){ key_of(record, time), sched_record_pid(record, time),
				     *record };
}

static void refill(struct merger *merger, struct lane *lane)
{
	size_t kept = lane->end - lane->next, size = sizeof(struct st_record);
	size_t count = MIN(record_file_count(&lane->file) - lane->unread, merger->lane_records);

	memmove(lane->buffer, lane->next, kept * size);
	lane->next = lane->buffer;
	lane->end = lane->buffer + kept;
	if (count && !merger->err)
		merger->err = record_file_read_bytes(&lane->file, lane->unread * size, lane->end,
						     count * size);
	if (merger->err)
		return;
	if (lane->file.foreign)
		st_records_from_foreign(lane->end, lane->end, count);
	lane->end += count;
	lane->unread += count;
	progress_advance(count * size / 2); /* there are two passes */
}

static inline bool has_next(struct merger *merger, struct lane *lane)
{
	if (lane->end - lane->next <= LOOKAHEAD)
		refill(merger, lane);
	return lane->next != lane->end;
}

/* Both passes ask this of every record in turn, and so agree on the strays. */
static inline enum timing timing_of(struct lane *lane, int64_t time)
{
	if (time < lane->time || time <= 0)
		return STRAY;
	if (lane->next->type == ST_RELEASE && lane->next + 1 < lane->end) {
		int64_t lead = time - sched_record_time(lane->next + 1, lane->end);

		if (lead > 0)
			return lead > MAX_EARLY_NS ? STRAY : EARLY;
	}
	lane->time = time;
	return IN_ORDER;
}

static void collect_strays(struct merger *merger, struct lane *lane, uint64_t *invalid)
{
	for (; has_next(merger, lane); lane->next++) {
		int64_t time = sched_record_time(lane->next, lane->end);

		if (lane->next->type == ST_SWITCH_TO) {
			lane->last_switch = *lane->next;
			if (!lane->first_switch.type)
				lane->first_switch = *lane->next;
		}
		if (time < 0) {
			++*invalid;
		} else if (timing_of(lane, time) == STRAY && !merger->err) {
			struct held_record stray = hold(lane->next, time);

			merger->err = time_queue_add(&merger->strays, &stray);
		}
	}
	merger->stock |= st_is_stock(&lane->first_switch);
	lane->unread = lane->time = 0;
}

/* Whether both are the schedule of one CPU, and for the same time. */
static bool lanes_clash(const struct lane *a, const struct lane *b)
{
	unsigned int cpu = a->first_switch.cpu;

	return a->first_switch.type && b->first_switch.type && a->last_switch.cpu == cpu &&
	       b->first_switch.cpu == cpu && b->last_switch.cpu == cpu &&
	       a->first_switch.time <= b->last_switch.time &&
	       b->first_switch.time <= a->last_switch.time;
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
	lane->next = lane->end = lane->buffer =
		malloc((merger->lane_records + LOOKAHEAD) * sizeof(struct st_record));
	if (!lane->buffer)
		return fail_errno(ENOMEM, "%s", lane->file.path);
	collect_strays(merger, lane, invalid);
	for (const struct lane *other = merger->lanes.items; other < lane; other++)
		if (lanes_clash(other, lane))
			return fail(
				EINVAL,
				"%s and %s both hold a schedule of CPU %u for the same time; give one run at a time, or each a directory of its own",
				other->file.path, lane->file.path, lane->first_switch.cpu);
	return merger->err;
}

static void push_early(struct merger *merger, struct held_record entry)
{
	struct held_record *heap;
	size_t slot = merger->early.count;

	if (array_add(&merger->early, entry)) {
		merger->err = -ENOMEM;
		return;
	}
	for (heap = merger->early.items; slot && heap[(slot - 1) / 2].key > entry.key;
	     slot = (slot - 1) / 2)
		heap[slot] = heap[(slot - 1) / 2];
	heap[slot] = entry;
}

static void pop_early(struct merger *merger)
{
	struct held_record *heap = merger->early.items;
	const size_t count = --merger->early.count;
	size_t slot = 0;

	for (size_t child = 1; child < count; slot = child, child = 2 * slot + 1) {
		child += heap[child + 1].key < heap[child].key;
		if (heap[count].key <= heap[child].key)
			break;
		heap[slot] = heap[child];
	}
	heap[slot] = heap[count];
}

/* Moves a lane to its next record that is in order, and returns its key. */
static inline struct merge_key settle_lane(void *context, size_t number)
{
	struct merger *merger = context;
	struct lane *lane = &merger->lanes.items[number];

	for (; has_next(merger, lane); lane->next++) {
		int64_t time = sched_record_time(lane->next, lane->end);
		enum timing timing = timing_of(lane, time);

		if (timing == IN_ORDER)
			return (struct merge_key){ .high = key_of(lane->next, time) };
		if (timing == EARLY)
			push_early(merger, hold(lane->next, time));
	}
	return MERGE_END;
}

static int pass_on_held(const struct merger *merger, const struct held_record *held,
			sched_sink *sink, void *context)
{
	/* Without the record behind it, a stock kernel's NAME has only a part of its pid. */
	if (merger->stock && held->key < RANKS && held->record.type <= ST_PARAM)
		return 0;
	return sink(context, &held->record, held->pid, held->key / RANKS);
}

static int merge_lanes(struct merger *merger, sched_sink *sink, void *context)
{
	static const struct held_record none = { .key = NO_KEY };
	const struct held_record *stray = time_queue_next(&merger->strays) ?: &none;
	struct merge merge;
	int err;

	push_early(merger, none);
	err = merge_start(&merge, merger->lanes.count, settle_lane, merger);
	while (!err && !merger->err) {
		const struct held_record *early = merger->early.items;

		if ((uint64_t)MIN(stray->key, early->key) > merge.slots->high) {
			struct lane *lane = &merger->lanes.items[merge_winner(&merge)];

			err = sink(context, lane->next, sched_record_pid(lane->next, lane->time),
				   lane->time);
			lane->next++;
			merge_advance(&merge, settle_lane(merger, merge_winner(&merge)));
		} else if (early->key < stray->key) {
			err = pass_on_held(merger, early, sink, context);
			pop_early(merger);
		} else if (stray != &none) {
			err = pass_on_held(merger, stray, sink, context);
			stray = time_queue_next(&merger->strays) ?: &none;
		} else {
			break;
		}
	}
	free(merge.slots);
	return err ?: merger->err;
}

int schedule_merge(const struct run *run, sched_sink *sink, void *context, uint64_t *invalid)
{
	struct merger merger = {
		.lane_records = MIN(BUFFERED_RECORDS / (run->streams.count + 1) + LOOKAHEAD + 1,
				    MAX_LANE_RECORDS),
		.strays = { .row_size = sizeof(struct held_record), .held_rows = HELD_STRAYS },
	};
	int err = array_reserve(&merger.lanes, run->streams.count);

	array_for_each(stream, &run->streams)
		if (!err && stream->info->kind == STREAM_SCHED)
			err = add_lane(&merger, stream, invalid);
	if (!err)
		err = time_queue_sort(&merger.strays) ?: merge_lanes(&merger, sink, context);
	array_for_each(lane, &merger.lanes) {
		close(lane->file.fd);
		free(lane->buffer);
	}
	free(merger.lanes.items);
	free(merger.early.items);
	return time_queue_close(&merger.strays) ?: err;
}
