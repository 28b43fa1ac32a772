/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The one k-way merge. It knows only the key that each sorted lane has come to, and tells which
 * lane goes next. Among equal keys, the lowest lane does.
 *
 * It is a tournament: slot 0 holds the winner, and every other slot the loser of its match. When
 * the winner's lane moves on, only the matches on its way to the top are played again.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Keys are compared by the high word, and then by the low one. */
struct merge_key {
	uint64_t high;
	uint32_t low;
};

/* The key of a lane that has nothing left. No row may have it. */
#define MERGE_END ((struct merge_key){ UINT64_MAX, UINT32_MAX })

struct merge_entry {
	uint64_t high;
	uint64_t low_and_lane;
};

/*
 * The two words of a slot are in separate arrays. Side by side, the compiler would copy them
 * through vector registers, which is slower here.
 */
struct merge {
	uint64_t *highs; /* free() of this releases the merge */
	uint64_t *lows_and_lanes;
	size_t lanes;
};

/* Asks @first_key about each lane in turn. Reports its failure. */
int merge_start(struct merge *merge, size_t lanes,
		struct merge_key (*first_key)(void *context, size_t lane), void *context);

static inline size_t merge_winner(const struct merge *merge)
{
	return (uint32_t)merge->lows_and_lanes[0];
}

static inline bool merge_is_over(const struct merge *merge)
{
	return merge->highs[0] == UINT64_MAX && merge->lows_and_lanes[0] >> 32 == UINT32_MAX;
}

/* Leaves the loser in @slot and returns the winner. */
static inline struct merge_entry merge_play(struct merge merge, size_t slot,
					    struct merge_entry entry)
{
	struct merge_entry other = { merge.highs[slot], merge.lows_and_lanes[slot] };
	uint64_t swap, high, low;

	/* Ties are rare. Who wins otherwise is anyone's guess, so a mask decides and no branch. */
	if (__builtin_expect(other.high == entry.high, 0))
		swap = -(uint64_t)(other.low_and_lane < entry.low_and_lane);
	else
		swap = -(uint64_t)(other.high < entry.high);
	high = (other.high ^ entry.high) & swap;
	low = (other.low_and_lane ^ entry.low_and_lane) & swap;
	merge.highs[slot] = other.high ^ high;
	merge.lows_and_lanes[slot] = other.low_and_lane ^ low;
	return (struct merge_entry){ entry.high ^ high, entry.low_and_lane ^ low };
}

/* The winner's @lane has moved on to @key. Returns the new winner, and leaves slot 0 as it is. */
static inline struct merge_entry merge_replay(struct merge merge, size_t lane, struct merge_key key)
{
	struct merge_entry entry = { key.high, (uint64_t)key.low << 32 | lane };

	for (size_t slot = (merge.lanes + lane) / 2; slot; slot /= 2)
		entry = merge_play(merge, slot, entry);
	return entry;
}

/* The same, and the new winner takes slot 0. */
static inline void merge_advance(struct merge *merge, struct merge_key key)
{
	struct merge_entry winner = merge_replay(*merge, merge_winner(merge), key);

	merge->highs[0] = winner.high;
	merge->lows_and_lanes[0] = winner.low_and_lane;
}
