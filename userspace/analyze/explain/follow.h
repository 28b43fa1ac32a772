/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Follows threads through given stretches of a surveyed run, and cuts those into segments. It takes
 * one pass, which ends with the last stretch. Memory follows the threads and the open stretches.
 */
#pragma once

#include "analyze/explain/causes.h"
#include "analyze/explain/survey.h"
#include "analyze/schedule/merge.h"
#include "base/time_queue.h"
#include "input/run.h"

/* An empty queue of struct turn, which takes at most 2 MiB. */
#define TURN_QUEUE ((struct time_queue){ .row_size = sizeof(struct turn), .held_rows = 1 << 15 })

/*
 * A turn's segments come in order and fill it exactly. Where the turns of a thread do not overlap,
 * neither do their calls. @turn has TRACE_END replaced. Non-zero ends the pass.
 */
typedef int segment_sink(void *context, const struct turn *turn, const struct segment *segment);

/* The caller sets the first three members, may set the next two, and zeroes the rest. */
struct follower {
	const struct run *run;
	struct survey *survey;
	/* The first pass's, which is finished before any turn is followed. */
	const struct schedule *surveyed;
	struct merger *merger; /* the run's, which the follower opens if need be, and closes */
	bool leaves_bookmarks; /* so that a later pass can skip to its turns */
	ARRAY_OF(struct bookmark *) bookmarks;
};

/*
 * @turns may be of any threads, and may overlap. They are sorted and used up here, and the caller
 * closes the queue. Reports its failures.
 */
int follow_turns(struct follower *follower, struct time_queue *turns, segment_sink *sink,
		 void *context);
void follower_close(struct follower *follower);
