/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where one stream's bytes go: to its raw file, and through the sanitizer to its clean one. A clean
 * file that fails never stops the raw one.
 */
#pragma once

#include "capture/manifest.h"
#include "record/spool.h"

struct sink {
	struct stream_info *info;
	const struct trace_clock *clock;
	struct spool raw, clean;
	bool unidentified; /* nothing is cleaned until the first bytes have told what they are */
	bool retyped; /* they were not what the manifest on disk says */
	struct sanitizer *sanitizer; /* NULL where the rules do not apply */
	uint64_t fed; /* raw bytes that the sanitizer has had */
	uint64_t settled; /* sanitizer_settled(), which is too slow to ask at every wake-up */
	bool finished;
	/* Optional: told of each record that the sanitizer rejects after emitting it. */
	void (*on_mark)(void *context, uint64_t index);
	void *mark_context;
};

/* Once the spools are set up and the kind is known. */
int sink_start_cleaning(struct sink *sink);
void sink_free(struct sink *sink);

/* How much may be read to the raw spool's head now; 0 until a write ends. */
size_t sink_room(const struct sink *sink);
/* Takes @size bytes that were put there. */
int sink_commit(struct sink *sink, size_t size);
/* Decides what an unidentified stream is; unless @must, only if that is plain already. */
int sink_identify(struct sink *sink, bool must);
int sink_finish(struct sink *sink);

/* Keeps the writes going. */
void sink_pump(struct sink *sink);
bool sink_is_written(const struct sink *sink);

/* Brings info->counters up to date. */
void sink_count(struct sink *sink);

static inline uint64_t sink_emitted(const struct sink *sink)
{
	return sink->clean.head / sizeof(struct ft_record);
}

/* Records before this one may leave the clean ring with the next read. */
static inline uint64_t sink_oldest_held(const struct sink *sink)
{
	uint64_t held = sink->clean.size / 4 / sizeof(struct ft_record);

	return sink_emitted(sink) > held ? sink_emitted(sink) - held : 0;
}
