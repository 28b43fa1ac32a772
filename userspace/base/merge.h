/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The one k-way merge. It knows only the key that each sorted lane has come to, and tells which
 * lane goes next. Among equal keys, the lowest lane does.
 *
 * It is a tournament: slot 0 holds the winner, and every other slot the loser of its match. When
 * the winner's lane moves on, only the matches on its way to the top are played again.
 */
#ifndef PREEN_BASE_MERGE_H
#define PREEN_BASE_MERGE_H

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

struct merge {
	struct merge_entry *slots; /* free() releases the merge */
	size_t lanes;
};

/* Asks @first_key about each lane in turn. Reports its failure. */
int merge_start(struct merge *merge, size_t lanes,
		struct merge_key (*first_key)(void *context, size_t lane), void *context);

static inline size_t merge_winner(const struct merge *merge)
{
	return (uint32_t)merge->slots->low_and_lane;
}

static inline bool merge_is_over(const struct merge *merge)
{
	return merge->slots->high == UINT64_MAX && merge->slots->low_and_lane >> 32 == UINT32_MAX;
}

/* Leaves the loser in @slot and returns the winner, with no branch for a processor to guess. */
static inline struct merge_entry merge_play(struct merge_entry *slot, struct merge_entry entry)
{
	bool slot_wins = (slot->high < entry.high) |
			 ((slot->high == entry.high) & (slot->low_and_lane < entry.low_and_lane));
	uint64_t high = (slot->high ^ entry.high) & -(uint64_t)slot_wins;
	uint64_t low = (slot->low_and_lane ^ entry.low_and_lane) & -(uint64_t)slot_wins;

	slot->high ^= high;
	slot->low_and_lane ^= low;
	return (struct merge_entry){ entry.high ^ high, entry.low_and_lane ^ low };
}

/* The winner's lane has moved on to @key. */
static inline void merge_advance(struct merge *merge, struct merge_key key)
{
	size_t lane = merge_winner(merge);
	struct merge_entry entry = { key.high, (uint64_t)key.low << 32 | lane };
	struct merge_entry *slots = merge->slots;

	for (size_t slot = (merge->lanes + lane) / 2; slot; slot /= 2)
		entry = merge_play(&slots[slot], entry);
	slots[0] = entry;
}

#endif
