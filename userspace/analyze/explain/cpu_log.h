/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What one CPU has done lately: which task had it, and which handlers interrupted. A wait is laid
 * to the CPU on which it ends, and an interrupt is recorded at its end, so both need a look back.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include <preen/sched_record.h>

#include "base/array.h"

/* It lasts until the next one starts. */
struct tenure {
	int64_t start;
	uint32_t utid; /* 0 if no recorded task has the CPU */
	int16_t priority;
	bool is_lost; /* records are missing, so nothing is known */
	bool is_throttled; /* SCHED_FIFO and SCHED_RR tasks may not run */
};

struct interruption {
	int64_t start, end;
	uint32_t handler;
};

/* Starts zeroed, which is an idle CPU. */
struct cpu_log {
	struct tenure now;
	ARRAY_OF(struct tenure) earlier;
	ARRAY_OF(struct interruption) interruptions; /* in order, and none overlaps another */
	int64_t last_switch;
	int64_t handler_ends[ST_HANDLER_NMI + 1]; /* of the latest of each kind */
	bool knows_task; /* else the next switch tells who has had the CPU */
};

/*
 * Takes a switch of the thread @utid, its forced COMPLETION while it has this CPU, a LOSS_BEGIN or
 * LOSS_END, or a CPU's THROTTLE or REPLENISH. The past is kept only if @remembers. Like the next,
 * it returns 0 or -ENOMEM.
 */
int cpu_log_feed(struct cpu_log *log, uint32_t utid, const struct st_record *record,
		 bool remembers);
int cpu_log_interrupt(struct cpu_log *log, const struct st_record *record, uint32_t handler);

/* Frees the room of what ended by @time. */
void cpu_log_forget(struct cpu_log *log, int64_t time);
void cpu_log_free(struct cpu_log *log);

/* A copy without the past, which need not be freed. */
static inline struct cpu_log cpu_log_present(const struct cpu_log *log)
{
	return (struct cpu_log){ log->now, .last_switch = log->last_switch,
				 .knows_task = log->knows_task };
}

/* A stretch in which nothing changed on the CPU. */
struct cpu_moment {
	int64_t start, end;
	const struct tenure *tenure;
	const struct interruption *interruption; /* NULL if there is none */
};

struct cpu_walk {
	const struct cpu_log *log;
	int64_t time, end;
	size_t next_tenure, next_interruption;
};

/* Goes from @start to @end without a gap, while the log stays as it is. Forgotten time is lost. */
struct cpu_walk cpu_log_walk(const struct cpu_log *log, int64_t start, int64_t end);
bool cpu_walk_next(struct cpu_walk *walk, struct cpu_moment *moment);
