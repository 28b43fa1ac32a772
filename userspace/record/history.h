/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The recent past of every stream, for --keep-last. It stays within the memory that it is given,
 * by forgetting the oldest records first.
 */
#pragma once

#include "capture/manifest.h"
#include "record/lead_in.h"

struct history_chunk;

struct history {
	const struct manifest *manifest;
	char *arena;
	size_t arena_size, arena_used;
	struct history_chunk *oldest, *newest, *spare;
	int64_t forgotten_until;
	bool overflowed; /* something was forgotten for lack of room */
	bool protected;
	size_t chunks_since_protected;
	bool closed; /* takes nothing more, to keep what is protected */
	bool has_anchor;
	struct clock_anchor anchor; /* the newest of those forgotten */
	struct task_records *tasks;
	struct lead_in lead_in;
};

/* Reserves @size bytes, and touches only what it needs. */
int history_init(struct history *history, const struct manifest *manifest, size_t size);
void history_free(struct history *history);

/* Adds whole records that were read at @now. The oldest give way if there is no room. */
void history_add(struct history *history, int64_t now, size_t stream, const void *data,
		 size_t size);
void history_add_anchor(struct history *history, int64_t now, const struct clock_anchor *anchor);

/* While this is on, newer records get half of the room at most, and the rest are left out. */
void history_protect(struct history *history, bool on);

/* May forget what was read before @time. */
void history_trim(struct history *history, int64_t time);

/* Gives @take what was read from @since on, after what its tasks need from earlier. */
int history_replay(struct history *history, int64_t since,
		   int (*take)(void *context, size_t stream, const void *data, size_t size),
		   void *context);
