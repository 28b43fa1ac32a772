/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Rule 2, which puts records in the order of their sequence numbers. It holds back a bounded window
 * of them, and removes none.
 */
#pragma once

#include "core/sanitizer.h"
#include "core/sanitizer_runs.h"

#define REORDER_CAPACITY (3 * SANITIZER_WINDOW)

/* The search for the record that belongs at a position. It pauses when the input runs out. */
struct search {
	size_t seen;
	size_t candidate;
	uint32_t distance; /* the candidate's */
	unsigned int out_of_range;
};

/* The sequence numbers of the raw stream, unwrapped, with the first as 0. */
struct seq_extent {
	uint32_t latest_seq;
	int64_t latest;
	int64_t lowest;
	int64_t highest;
};

struct reorder {
	const struct sanitizer_settings *settings;
	const struct run_finder *runs;
	/* Gets records with consecutive sequence numbers. */
	int (*deliver)(struct reorder *reorder, const struct ft_record *records, size_t count,
		       bool after_hole);
	uint64_t records;
	uint64_t holes;
	uint64_t reordered;
	uint64_t blocked_moves;
	uint32_t expected;
	bool after_hole;
	struct seq_extent extent;
	struct search search;
	/* Offsets in the window, which is used only from a mismatch on. */
	size_t delivered;
	size_t placed;
	size_t untouched; /* from here on, in raw order and not yet part of the extent */
	size_t end;
	/* A bit for each untouched record. It is clear only if the next has the next number. */
	uint8_t breaks[REORDER_CAPACITY / GROUP_RECORDS + sizeof(uint64_t)];
	struct ft_record window[REORDER_CAPACITY];
};

/* The first three members are the caller's to set, and the others start as zero. */
int reorder_feed(struct reorder *reorder, const struct ft_record *records, size_t count);
int reorder_finish(struct reorder *reorder);

/* As for sanitizer_join(). */
bool reorder_agrees(const struct reorder *reorder, const struct reorder *other);
void reorder_join(struct reorder *reorder, const struct reorder *from, const struct reorder *to);

uint64_t reorder_lost(const struct reorder *reorder);
