/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Feeds the schedule's builder while a recording runs. Streams are read at different moments, so
 * records wait here until no earlier one can come. On a stock kernel only those of real-time
 * threads get that far, and the others cost next to nothing.
 */
#pragma once

#include "base/array.h"
#include "core/schedule.h"

struct waiting_record {
	int64_t key;
	uint32_t pid;
	struct st_record record;
};

/* What one stream has brought so far. */
struct sched_lane {
	int64_t latest; /* the time that it has come to */
	struct st_record name; /* a NAME that waits for the record behind it; else zeroed */
};

struct sched_feed {
	struct schedule schedule;
	ARRAY_OF(struct waiting_record) waiting;
	char (*names)[ST_NAME_SIZE]; /* the latest, by the low 16 bits of pid */
	uint64_t *followed; /* a bit for each pid whose thread has been real-time */
};

/* These return 0 or -ENOMEM. Free the feed either way. */
int sched_feed_begin(struct sched_feed *feed, const struct schedule_visitor *visitor,
		     void *context);
int sched_feed_add(struct sched_feed *feed, struct sched_lane *lane,
		   const struct st_record *records, size_t count);
/* Gives the builder all that happened until @time. */
int sched_feed_until(struct sched_feed *feed, int64_t time);
void sched_feed_free(struct sched_feed *feed);
