/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How often each value occurs in each row, exactly and in bounded memory. What does not fit goes to
 * a temporary file as sorted pieces. These report their failures.
 */
#pragma once

#include "base/spill.h"

struct tally_entry {
	double value; /* finite, and at least +0 */
	uint32_t row;
	uint32_t count;
};

struct tally {
	struct spill_file *file; /* the tallies of several threads can share one */
	struct tally_entry *entries, *scratch;
	size_t count, capacity;
	size_t sorted; /* how many there were when they were last sorted */
	spill_pieces pieces;
};

/* It takes up to 32 bytes for each of @capacity entries. */
int tally_init(struct tally *tally, struct spill_file *file, size_t capacity);
void tally_free(struct tally *tally);
void tally_clear(struct tally *tally);

int tally_add(struct tally *tally, struct tally_entry entry);

/* Moves everything from a tally with the same file. */
int tally_absorb(struct tally *tally, struct tally *from);

/* By row, then by value. A value can come several times in a row. */
int tally_walk(struct tally *tally, void (*visit)(void *context, const struct tally_entry *entry),
	       void *context);
