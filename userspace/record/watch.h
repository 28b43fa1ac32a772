/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Pairs clean records as they come, for the live view and for --stop-on. Only a sample that
 * `preen stats` would keep can stop a recording.
 */
#pragma once

#include "base/common.h"
#include "core/pairing.h"
#include "record/job_watch.h"
#include "record/sink.h"

#define MAX_BOUNDS 64
#define MAX_SUSPECTS 32
#define SUSPECT_CONTEXT 16

struct bound {
	const char *task; /* NULL for any */
	const struct event *event;
	int64_t ns;
};

struct watch_settings {
	bool tallies; /* wanted even without bounds */
	bool has_rules; /* bounds may be added between watch_init() and the start */
	bool all_tasks;
	bool needs_names; /* a bound names its task */
	struct bound bounds[MAX_BOUNDS];
	size_t bound_count;
};

/* A sample above its bound, which the sanitizer may yet reject. */
struct suspect {
	struct sample sample;
	const struct bound *bound;
	double ns;
	size_t stream;
	int64_t happened_after; /* its end did; it may have waited long to be read and paired */
	int64_t found_at;
	struct ft_record context[SUSPECT_CONTEXT]; /* the records around its end */
	uint64_t context_index;
	size_t context_count;
};

struct tally {
	uint64_t count;
	uint64_t max; /* as a sample's duration */
};

struct watch {
	const struct watch_settings *settings;
	const struct manifest *manifest;
	const struct job_watch *jobs; /* knows the tasks' names */
	struct watched_stream *streams; /* NULL if there is nothing to watch for */
	struct suspect suspects[MAX_SUSPECTS];
	size_t suspect_count;
	bool has_applied[MAX_BOUNDS]; /* to some sample */
	bool triggered;
	struct suspect hit;
};

int watch_init(struct watch *watch, const struct watch_settings *settings,
	       const struct manifest *manifest, struct sink *sinks, const struct job_watch *jobs);
void watch_free(struct watch *watch);

/* After every read of the stream with this @index, whose records all happened after @since. */
int watch_advance(struct watch *watch, size_t index, int64_t since);
/* About once a second: also looks at records that have waited since the last call. */
int watch_tick(struct watch *watch);
/* After sink_finish(). */
int watch_finish(struct watch *watch);

/* The hit, or else the oldest suspect; NULL if there is none. */
const struct suspect *watch_suspect(const struct watch *watch);
/* Whatever has been read and may yet trigger began after this time, which is at most @now. */
int64_t watch_undecided_since(const struct watch *watch, int64_t now);

static inline int64_t suspect_began_after(const struct suspect *suspect)
{
	return suspect->happened_after - (int64_t)MIN(suspect->ns, (double)suspect->happened_after);
}

struct tally watch_tally(const struct watch *watch, const struct event *event);
