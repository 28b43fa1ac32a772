// SPDX-License-Identifier: GPL-2.0-only
/*
 * The streams are merged where they lie. Each is in time order, with two exceptions. A RELEASE can
 * lie in the future, and waits in a heap. Any record can lie in the past, a COMPLETION even far
 * back, so a first pass collects and sorts those.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "analyze/samples/name_keys.h"
#include "analyze/schedule/schedule_merge.h"
#include "base/time_sort.h"
#include "base/common.h"
#include "base/message.h"
#include "base/progress.h"

#define EXHAUSTED INT64_MAX
#define PREFETCH_BYTES (2 * KIB)
#define FORGET_BYTES (512 * KIB)

enum timing {
	LOGGED_IN_ORDER,
	LOGGED_EARLY,
	LOGGED_LATE,
};

struct merge_lane {
	const struct st_record *next;
	const struct st_record *end;
	int64_t time; /* of the last record that was in order */
	size_t forgotten; /* bytes of the map */
	struct stream_map map;
	/* To tell runs apart. */
	const struct input *input;
	const struct st_record *first_switch, *last_switch;
};

struct merge_extent {
	uintptr_t start, end;
	const struct input *capture;
};

/* A tournament: slot 0 holds the winner, and every other the loser of its match. */
struct merge_entry {
	int64_t key;
	size_t lane;
};

/* On a coarse clock, a job is still released before it runs, and leaves before it arrives. */
static int64_t key_of(const struct st_record *record, int64_t time)
{
	static const uint8_t ranks[ST_TYPE_END] = {
		[ST_NAME] = 2,	 [ST_BLOCK] = 1,     [ST_SWITCH_AWAY] = 1,
		[ST_RESUME] = 2, [ST_SWITCH_TO] = 2, [ST_COMPLETION] = 1,
	};

	return time * (1 << MERGE_RANK_BITS) + ranks[record->type];
}

/* Both passes ask this of every record in turn, and so agree on the strays. */
static inline enum timing timing_of(struct merge_lane *lane, const struct st_record *record,
				    int64_t time)
{
	if (time < lane->time)
		return LOGGED_LATE;
	if (record->type == ST_RELEASE && record + 1 < lane->end &&
	    time > sched_record_time(record + 1, lane->end))
		return LOGGED_EARLY;
	lane->time = time;
	return LOGGED_IN_ORDER;
}

/* Fetches ahead, and drops what lies behind: the page cache keeps it, so this process need not. */
static inline void move_window(struct merge_lane *lane, const struct st_record *record)
{
	size_t done = (const char *)record - (const char *)lane->map.records;

	__builtin_prefetch((const char *)record + PREFETCH_BYTES);
	if (done < lane->forgotten + 2 * FORGET_BYTES)
		return;
	madvise((char *)lane->map.records + lane->forgotten, FORGET_BYTES, MADV_DONTNEED);
	lane->forgotten += FORGET_BYTES;
	progress_advance(FORGET_BYTES / 2); /* there are two passes */
}

static void rewind_lane(struct merge_lane *lane)
{
	if (lane->forgotten)
		madvise((void *)lane->map.records, lane->map.size, MADV_DONTNEED);
	lane->next = lane->map.records;
	lane->end = lane->next + lane->map.count;
	lane->time = 0;
	lane->forgotten = 0;
}

static void note_switches(struct schedule_merge *merge, struct merge_lane *lane)
{
	const struct st_record *first = lane->next, *last = lane->end - 1;

	while (first < last && first->type != ST_SWITCH_TO)
		first++;
	while (first < last && last->type != ST_SWITCH_TO)
		last--;
	merge->stock |= st_is_stock(first);
	if (first->type == ST_SWITCH_TO && first->cpu == last->cpu) {
		lane->first_switch = first;
		lane->last_switch = last;
	}
}

static int collect_strays(struct schedule_merge *merge, struct merge_lane *lane)
{
	for (const struct st_record *record = lane->next; record < lane->end; record++) {
		int64_t time = sched_record_time(record, lane->end);

		move_window(lane, record);
		if (time < 0) {
			merge->invalid_records++;
			continue;
		}
		merge->type_counts[record->type]++;
		if (timing_of(lane, record, time) == LOGGED_LATE &&
		    array_add(&merge->strays,
			      (struct merged_record){ key_of(record, time), record }))
			return -ENOMEM;
	}
	return 0;
}

static bool lanes_clash(const struct merge_lane *a, const struct merge_lane *b)
{
	return a->first_switch && b->first_switch && a->first_switch->cpu == b->first_switch->cpu &&
	       a->first_switch->time <= b->last_switch->time &&
	       b->first_switch->time <= a->last_switch->time;
}

static int add_lane(struct schedule_merge *merge, struct input *input, struct stream_info *stream)
{
	struct merge_lane *lane;
	int err = array_reserve(&merge->lanes, merge->lanes.count + 1);

	if (err)
		return err;
	lane = &merge->lanes.items[merge->lanes.count];
	*lane = (struct merge_lane){ .input = input };
	err = stream_map(&lane->map, input, stream, VIEW_RAW);
	if (err)
		return err;
	merge->lanes.count++;
	if (!lane->map.count)
		return 0;
	rewind_lane(lane);
	note_switches(merge, lane);
	for (const struct merge_lane *other = merge->lanes.items; other < lane; other++)
		if (lanes_clash(other, lane))
			return fail(
				EINVAL,
				"%s and %s both hold a schedule of CPU %u for the same time; give one run at a time",
				other->input->path, lane->input->path, lane->first_switch->cpu);
	err = collect_strays(merge, lane);
	rewind_lane(lane);
	return err;
}

static int compare_extents(const void *left, const void *right)
{
	const struct merge_extent *a = left, *b = right;

	return (a->start >= b->end) - (a->end <= b->start);
}

/* A merged record has no room for its lane, so among several runs its address tells. */
static int list_extents(struct schedule_merge *merge)
{
	bool several = false;

	array_for_each(lane, &merge->lanes) {
		const struct input *capture =
			lane->input->kind == INPUT_CAPTURE ? lane->input : NULL;

		several |= lane != merge->lanes.items && capture != merge->capture;
		merge->capture = capture;
		if (lane->map.count &&
		    array_add(&merge->extents,
			      (struct merge_extent){ (uintptr_t)lane->next, (uintptr_t)lane->end,
						     capture }))
			return -ENOMEM;
	}
	if (several && merge->extents.count)
		qsort(merge->extents.items, merge->extents.count, sizeof(struct merge_extent),
		      compare_extents);
	else
		merge->extents.count = 0;
	return 0;
}

const struct input *schedule_merge_find_capture(const struct schedule_merge *merge,
						const struct st_record *record)
{
	const struct merge_extent key = { (uintptr_t)record, (uintptr_t)(record + 1), NULL };
	const struct merge_extent *extent = bsearch(
		&key, merge->extents.items, merge->extents.count, sizeof(key), compare_extents);

	return extent->capture;
}

static void push_pending(struct schedule_merge *merge, struct merged_record entry)
{
	struct merged_record *heap = merge->pending.items;
	size_t slot = merge->pending.count++;

	for (; slot && heap[(slot - 1) / 2].key > entry.key; slot = (slot - 1) / 2)
		heap[slot] = heap[(slot - 1) / 2];
	heap[slot] = entry;
}

static struct merged_record pop_pending(struct schedule_merge *merge)
{
	struct merged_record *heap = merge->pending.items, first = heap[0];
	const size_t count = --merge->pending.count;
	const struct merged_record last = heap[count];
	size_t slot = 0;

	for (size_t child = 1; child < count; slot = child, child = 2 * slot + 1) {
		child += heap[child + 1].key < heap[child].key;
		if (last.key <= heap[child].key)
			break;
		heap[slot] = heap[child];
	}
	heap[slot] = last;
	return first;
}

/* Moves the lane to a record that is in order, and returns its key. */
static inline int64_t settle_lane(struct schedule_merge *merge, struct merge_lane *lane)
{
	for (; lane->next != lane->end; lane->next++) {
		int64_t time = sched_record_time(lane->next, lane->end);
		enum timing timing = timing_of(lane, lane->next, time);

		if (timing == LOGGED_IN_ORDER)
			return key_of(lane->next, time);
		if (timing == LOGGED_EARLY)
			push_pending(merge, (struct merged_record){ key_of(lane->next, time),
								    lane->next });
	}
	return EXHAUSTED;
}

/* Without a branch, since which lane comes next is anyone's guess. */
static inline struct merge_entry play_match(struct merge_entry *slot, struct merge_entry entry)
{
	int64_t swap = -(int64_t)(slot->key < entry.key);
	int64_t keys = (slot->key ^ entry.key) & swap;
	size_t lanes = (slot->lane ^ entry.lane) & (size_t)swap;

	slot->key ^= keys;
	slot->lane ^= lanes;
	return (struct merge_entry){ entry.key ^ keys, entry.lane ^ lanes };
}

static int build_tree(struct schedule_merge *merge)
{
	const size_t count = merge->lanes.count;
	struct merge_entry *tree;

	if (array_reserve(&merge->tree, count + 1) ||
	    array_reserve(&merge->pending, merge->type_counts[ST_RELEASE] + 1))
		return -ENOMEM;
	push_pending(merge, (struct merged_record){ .key = EXHAUSTED });
	tree = merge->tree.items;
	tree[0] = (struct merge_entry){ .key = EXHAUSTED };
	for (size_t slot = 1; slot < count; slot++)
		tree[slot].key = -1;
	for (size_t lane = 0; lane < count; lane++) {
		struct merge_entry entry = { settle_lane(merge, &merge->lanes.items[lane]), lane };
		size_t slot = (count + lane) / 2;

		/* The first to reach a match waits there for the second. */
		for (; slot && tree[slot].key >= 0; slot /= 2)
			entry = play_match(&tree[slot], entry);
		tree[slot] = entry;
	}
	return 0;
}

int schedule_merge_open(struct schedule_merge *merge, struct input *inputs, size_t count,
			const struct input *run)
{
	int err = 0;

	memset(merge, 0, sizeof(*merge));
	for (struct input *input = inputs; input < inputs + count; input++)
		for (size_t i = 0; i < input->manifest.stream_count && !err; i++)
			if (input->manifest.streams[i].kind == STREAM_SCHED &&
			    (!run || inputs_share_run(input, run)))
				err = add_lane(merge, input, &input->manifest.streams[i]);
	if (!err)
		err = list_extents(merge);
	if (!err)
		err = array_add(&merge->strays, (struct merged_record){ .key = EXHAUSTED });
	if (!err)
		err = time_sort(merge->strays.items, merge->strays.count,
				sizeof(*merge->strays.items));
	return err ? err : build_tree(merge);
}

size_t schedule_merge_next(struct schedule_merge *merge, struct merged_record *batch, size_t size)
{
	const struct merged_record *stray = &merge->strays.items[merge->next_stray];
	const struct merged_record *pending = merge->pending.items;
	struct merge_entry *tree = merge->tree.items;
	struct merge_entry winner = tree[0];
	const size_t lane_count = merge->lanes.count;
	size_t count = 0;

	while (count < size) {
		struct merge_lane *lane;

		if (MIN(stray->key, pending->key) <= winner.key) {
			if (MIN(stray->key, pending->key) == EXHAUSTED)
				break;
			batch[count++] = stray->key <= pending->key ? *stray++ : pop_pending(merge);
			continue;
		}
		lane = &merge->lanes.items[winner.lane];
		batch[count++] = (struct merged_record){ winner.key, lane->next++ };
		move_window(lane, lane->next);
		winner.key = settle_lane(merge, lane);
		for (size_t slot = (lane_count + winner.lane) / 2; slot; slot /= 2)
			winner = play_match(&tree[slot], winner);
	}
	tree[0] = winner;
	merge->next_stray = stray - merge->strays.items;
	return count;
}

void schedule_merge_close(struct schedule_merge *merge)
{
	array_for_each(lane, &merge->lanes)
		stream_unmap(&lane->map);
	free(merge->lanes.items);
	free(merge->extents.items);
	free(merge->strays.items);
	free(merge->pending.items);
	free(merge->tree.items);
}
