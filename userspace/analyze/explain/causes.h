/* SPDX-License-Identifier: GPL-2.0-only */
/* The terms in which a thread's time is explained: what held it up, and who is to blame. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Every instant has the first that applies. docs/explain.md defines them. */
enum cause {
	CAUSE_UNKNOWN,
	CAUSE_BACKLOG,
	CAUSE_INTERRUPT,
	CAUSE_RUNNING,
	CAUSE_TIMER,
	CAUSE_BLOCKED,
	CAUSE_THROTTLED,
	CAUSE_PREEMPTED,
	CAUSE_DISPATCH,
	CAUSES
};

enum culprit_kind {
	CULPRIT_NONE,
	CULPRIT_TASK, /* the id is a utid, and 0 is an idle CPU */
	CULPRIT_HANDLER, /* the id is for handler_name() */
};

struct culprit {
	enum culprit_kind kind;
	uint32_t id;
};

/* A stretch of one thread's time with one cause and one culprit. It is never empty. */
struct segment {
	int64_t start, end;
	struct culprit by;
	enum cause cause;
	/* The kernel's, where lower is more urgent; 0 where the source records none. */
	int16_t priority; /* the thread's own */
	int16_t by_priority; /* of a culprit that has the thread's CPU */
};

static inline const char *cause_name(enum cause cause)
{
	static const char *const names[CAUSES] = { "unknown",	"backlog",   "interrupt",
						   "running",	"timer",     "blocked",
						   "throttled", "preempted", "dispatch" };

	return names[cause];
}

static inline bool same_culprit(struct culprit a, struct culprit b)
{
	return a.kind == b.kind && a.id == b.id;
}
