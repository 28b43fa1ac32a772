// SPDX-License-Identifier: GPL-2.0-only
#include <endian.h>
#include <string.h>
#include <sys/param.h>

#include "core/sanitizer_order.h"

#define MAX_OUT_OF_RANGE 5
/* Most searches end within this many records, where looking for a run would only cost time. */
#define SHORT_SEARCH 8
/* Few enough to be in the first-level cache still when they are judged. */
#define PASS_RECORDS 1024

static void extent_add(struct seq_extent *extent, uint32_t seq)
{
	extent->latest += (int32_t)(seq - extent->latest_seq);
	extent->latest_seq = seq;
	extent->lowest = MIN(extent->lowest, extent->latest);
	extent->highest = MAX(extent->highest, extent->latest);
}

static void extent_add_run(struct seq_extent *extent, const struct ft_record *run, size_t count)
{
	extent_add(extent, run[0].seq);
	extent_add(extent, run[count - 1].seq);
}

static struct seq_extent extent_of_all(const struct reorder *reorder)
{
	struct seq_extent extent = reorder->extent;

	for (size_t i = reorder->untouched; i < reorder->end; i++)
		extent_add(&extent, reorder->window[i].seq);
	return extent;
}

uint64_t reorder_lost(const struct reorder *reorder)
{
	struct seq_extent extent = extent_of_all(reorder);
	uint64_t numbers = (uint64_t)(extent.highest - extent.lowest) + 1;

	return reorder->records && numbers > reorder->records ? numbers - reorder->records : 0;
}

/* Returns whether the search is over. A candidate of 0 leaves the record that is there. */
static bool search_continue(struct search *search, const struct run_finder *runs,
			    const struct ft_record *records, size_t count, uint32_t expected)
{
	count = MIN(count, SANITIZER_WINDOW);
	while (search->seen < count) {
		uint32_t distance = records[search->seen].seq - expected;

		if (distance >= SANITIZER_WINDOW) {
			if (++search->out_of_range > MAX_OUT_OF_RANGE) {
				search->candidate = 0;
				return true;
			}
		} else if (distance <= search->distance) {
			search->candidate = search->seen;
			search->distance = distance;
			if (distance == 0)
				return true;
		} else if (search->seen >= SHORT_SEARCH) {
			search->seen += runs->in_range(&records[search->seen], count - search->seen,
						       expected + search->distance + 1,
						       SANITIZER_WINDOW - search->distance - 1);
			continue;
		}
		search->seen++;
	}
	return search->seen == SANITIZER_WINDOW;
}

/*
 * Whether @moving may be put before @other. Two records of one CPU or of one task were written in
 * their true order, so they keep it. A SEND_RESCHED_START is exempt, since another CPU wrote it.
 */
static bool may_pass(const struct ft_record *moving, const struct ft_record *other)
{
	bool same_task = ft_pid(moving) == ft_pid(other) && ft_pid(moving) != 0;

	return (moving->cpu != other->cpu && !same_task) || moving->event == FT_SEND_RESCHED ||
	       other->event == FT_SEND_RESCHED;
}

static inline int observe(const struct reorder *reorder, enum decision_kind kind, size_t candidate)
{
	const struct sanitizer_settings *settings = reorder->settings;
	uint64_t index =
		settings->first_index + reorder->records - (reorder->end - reorder->placed);

	if (!settings->observe)
		return 0;
	return settings->observe(
		settings->observer,
		&(struct sanitizer_decision){
			kind, index,
			.order = { index + candidate,
				   reorder->window[reorder->placed + candidate].seq,
				   reorder->expected } });
}

static int move_here(struct reorder *reorder, size_t candidate)
{
	struct ft_record *here = &reorder->window[reorder->placed];
	struct ft_record moving = here[candidate];
	int err;

	for (size_t i = 0; i < candidate; i++) {
		if (!may_pass(&moving, &here[i])) {
			reorder->blocked_moves++;
			return observe(reorder, DECISION_BLOCKED_MOVE, candidate);
		}
	}
	err = observe(reorder, DECISION_MOVE, candidate);
	while (reorder->untouched <= reorder->placed + candidate)
		extent_add(&reorder->extent, reorder->window[reorder->untouched++].seq);
	memmove(here + 1, here, candidate * sizeof(*here));
	*here = moving;
	reorder->reordered++;
	return err;
}

static int deliver(struct reorder *reorder, const struct ft_record *records, size_t count)
{
	bool after_hole = reorder->after_hole;

	if (!count)
		return 0;
	reorder->after_hole = false;
	return reorder->deliver(reorder, records, count, after_hole);
}

static int deliver_placed(struct reorder *reorder)
{
	size_t first = reorder->delivered;

	reorder->delivered = reorder->placed;
	return deliver(reorder, &reorder->window[first], reorder->placed - first);
}

/* At least this many records from offset @at on have consecutive numbers. */
static size_t known_run(const struct reorder *reorder, size_t at)
{
	uint64_t bits;

	if (at < reorder->untouched)
		return 1;
	memcpy(&bits, &reorder->breaks[at / GROUP_RECORDS], sizeof(bits));
	return 1 + __builtin_ctzll((le64toh(bits) | 1ULL << 63) >> at % GROUP_RECORDS);
}

static void place_run(struct reorder *reorder)
{
	while (reorder->placed < reorder->end &&
	       reorder->window[reorder->placed].seq == reorder->expected) {
		size_t run = known_run(reorder, reorder->placed);

		reorder->expected += run;
		reorder->placed += run;
	}
	if (reorder->placed > reorder->untouched) {
		extent_add_run(&reorder->extent, &reorder->window[reorder->untouched],
			       reorder->placed - reorder->untouched);
		reorder->untouched = reorder->placed;
	}
}

/* Acts on a search that is over, after which the record at this position is the expected one. */
static int mend_mismatch(struct reorder *reorder)
{
	const struct ft_record *here = &reorder->window[reorder->placed];
	int err = reorder->search.candidate ? move_here(reorder, reorder->search.candidate) : 0;

	reorder->search.seen = 0;
	if (err || here->seq == reorder->expected)
		return err;
	err = deliver_placed(reorder);
	if (!err)
		err = observe(reorder, DECISION_HOLE, 0);
	reorder->holes++;
	reorder->after_hole = true;
	reorder->expected = here->seq;
	return err;
}

/*
 * Most mismatches are one late record with the expected ones right behind it. A search would end at
 * each of those at once, so unless an observer must hear of each move, they go without one. Returns
 * whether any record moved.
 */
static bool overtake(struct reorder *reorder)
{
	struct ft_record *here = &reorder->window[reorder->placed];
	const struct ft_record late = *here;
	const uint32_t expected = reorder->expected;
	const size_t most = MIN(reorder->end - reorder->placed - 1, late.seq - expected);
	uint32_t moved = 0;

	if (reorder->settings->observe || reorder->untouched != reorder->placed)
		return false;
	for (; moved < most && here[moved + 1].seq == expected + moved &&
	       may_pass(&here[moved + 1], &late);
	     moved++)
		here[moved] = here[moved + 1];
	if (!moved)
		return false;
	here[moved] = late;
	extent_add(&reorder->extent, late.seq);
	extent_add_run(&reorder->extent, here, moved);
	reorder->placed += moved;
	reorder->untouched = reorder->placed + 1;
	reorder->expected += moved;
	reorder->reordered += moved;
	return true;
}

/* Delivers the window, up to a search that needs records still to come. */
static int place_window(struct reorder *reorder, bool at_end)
{
	int err = 0;

	while (!err) {
		place_run(reorder);
		if (reorder->placed == reorder->end)
			break;
		if (!reorder->search.seen) {
			if (!reorder->settings->only_rule_3 && overtake(reorder))
				continue;
			reorder->search = (struct search){ .distance = SANITIZER_WINDOW };
		}
		if (!reorder->settings->only_rule_3 &&
		    !search_continue(&reorder->search, reorder->runs,
				     &reorder->window[reorder->placed],
				     reorder->end - reorder->placed, reorder->expected) &&
		    !at_end)
			break;
		err = mend_mismatch(reorder);
	}
	return err ? err : deliver_placed(reorder);
}

/* Drops the records that have been placed, in whole groups so that their bits can go too. */
static void slide_window(struct reorder *reorder)
{
	size_t groups = reorder->placed / GROUP_RECORDS, dropped = groups * GROUP_RECORDS;

	reorder->end -= dropped;
	reorder->untouched -= dropped;
	reorder->delivered = reorder->placed -= dropped;
	memmove(reorder->window, &reorder->window[dropped],
		reorder->end * sizeof(*reorder->window));
	memmove(reorder->breaks, &reorder->breaks[groups], howmany(reorder->end, GROUP_RECORDS));
}

/* For records that fill no group, or end the input. All bits of their group are set. */
static void add_few(struct reorder *reorder, const struct ft_record *records, size_t count)
{
	if (count)
		reorder->breaks[reorder->end / GROUP_RECORDS] = UINT8_MAX;
	memcpy(&reorder->window[reorder->end], records, count * sizeof(*records));
	reorder->end += count;
}

/* Returns how many of @records it took. */
static size_t fill_window(struct reorder *reorder, const struct ft_record *records, size_t count)
{
	size_t head, groups, done;

	if (reorder->placed == reorder->end || reorder->end == REORDER_CAPACITY)
		slide_window(reorder);
	count = MIN(count, REORDER_CAPACITY - reorder->end);
	head = MIN(count, -reorder->end % GROUP_RECORDS);
	groups = count > head ? (count - head - 1) / GROUP_RECORDS : 0;
	done = head + groups * GROUP_RECORDS;
	add_few(reorder, records, head);
	reorder->runs->copy(&reorder->window[reorder->end], records + head, groups,
			    &reorder->breaks[reorder->end / GROUP_RECORDS]);
	reorder->end += groups * GROUP_RECORDS;
	add_few(reorder, records + done, count - done);
	return count;
}

/* How many of @records can go out from where they are. */
static size_t take_run(struct reorder *reorder, const struct ft_record *records, size_t count)
{
	size_t run;

	if (reorder->placed != reorder->end)
		return 0;
	run = reorder->runs->in_sequence(records, MIN(count, PASS_RECORDS), reorder->expected);
	if (run)
		extent_add_run(&reorder->extent, records, run);
	reorder->expected += run;
	return run;
}

int reorder_feed(struct reorder *reorder, const struct ft_record *records, size_t count)
{
	int err = 0;

	if (count && !reorder->records)
		reorder->expected = reorder->extent.latest_seq = records->seq;
	while (count && !err) {
		size_t run = take_run(reorder, records, count);
		size_t taken = run ? run : fill_window(reorder, records, count);

		reorder->records += taken;
		err = run ? deliver(reorder, records, run) : place_window(reorder, false);
		records += taken;
		count -= taken;
	}
	return err;
}

int reorder_finish(struct reorder *reorder)
{
	return place_window(reorder, true);
}

bool reorder_agrees(const struct reorder *reorder, const struct reorder *other)
{
	size_t held = reorder->end - reorder->placed;

	return reorder->expected == other->expected && held == other->end - other->placed &&
	       !memcmp(&reorder->window[reorder->placed], &other->window[other->placed],
		       held * sizeof(*other->window));
}

void reorder_join(struct reorder *reorder, const struct reorder *from, const struct reorder *to)
{
	const struct seq_extent ours = extent_of_all(reorder);
	const int64_t shift = ours.latest - extent_of_all(from).latest;

	reorder->records += to->records - from->records;
	reorder->holes += to->holes - from->holes;
	reorder->reordered += to->reordered - from->reordered;
	reorder->blocked_moves += to->blocked_moves - from->blocked_moves;
	reorder->extent = (struct seq_extent){ to->extent.latest_seq, to->extent.latest + shift,
					       MIN(ours.lowest, to->extent.lowest + shift),
					       MAX(ours.highest, to->extent.highest + shift) };
	reorder->expected = to->expected;
	reorder->search = to->search;
	reorder->delivered = to->delivered;
	reorder->placed = to->placed;
	reorder->untouched = to->untouched;
	reorder->end = to->end;
	memcpy(reorder->breaks, to->breaks, sizeof(reorder->breaks));
	memcpy(reorder->window, to->window, sizeof(reorder->window));
}
