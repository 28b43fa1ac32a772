/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All that happened in a run, for those who write it out: its spans, its schedule, and its messages
 * with their senders. Memory is bounded. These report their failures.
 */
#pragma once

#include "analyze/samples/spans.h"
#include "analyze/schedule/scan.h"

/* Each part is optional. Spans come first, and IPIs come by time among the slices and jobs. */
struct timeline_visitor {
	span_sink *span;
	message_sink *message;
	struct schedule_visitor schedule;
};

struct timeline {
	struct spans spans;
	size_t next_source;
	struct schedule schedule; /* of the run that is being scanned, or was last */
};

/* Close it either way. */
int timeline_open(struct timeline *timeline, const struct runs *runs,
		  const struct sample_options *options);
/* Takes the runs in their order; some may be left out. */
int timeline_scan(struct timeline *timeline, const struct run *run,
		  const struct timeline_visitor *visitor, void *context);
void timeline_close(struct timeline *timeline);
