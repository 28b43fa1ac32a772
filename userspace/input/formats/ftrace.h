/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Turns a trace.dat into the records that preen's own probes write. ftrace_file.c reads its events,
 * and ftrace_schedule.c translates them. All of it runs in a child process, which trace_dat.c
 * starts: the libraries trust their input. So nothing here prints or frees, and a failure ends the
 * process.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <preen/sched_record.h>

enum ftrace_type {
	FTRACE_OTHER,
	FTRACE_SWITCH,
	FTRACE_WAKING,
	FTRACE_WAKEUP,
	FTRACE_WAKEUP_NEW,
	FTRACE_INHERIT, /* a priority-inheritance lock raises or restores a priority */
	FTRACE_YIELD,
	FTRACE_YIELD_RETURN,
	FTRACE_TIMER_START,
	FTRACE_TIMER_OVERDUE, /* follows the start of a timer that is found due, and never runs */
	FTRACE_TIMER_ENTRY,
	FTRACE_TIMER_EXIT,
	FTRACE_HANDLER_ENTRY,
	FTRACE_HANDLER_EXIT,
	FTRACE_LOSS_BEGIN,
	FTRACE_LOSS_END,
	FTRACE_TYPES,
};

/* SCHED_DEADLINE's timer, as a kind that follows those of enum st_timer_kind. */
#define FTRACE_REPLENISHMENT (ST_TIMER_ITIMER + 1)

struct ftrace_task {
	uint32_t pid;
	int priority;
	char name[ST_NAME_SIZE];
};

/* Its pids and CPUs are within the limits of a record. */
struct ftrace_event {
	enum ftrace_type type;
	int64_t time;
	unsigned int cpu;
	uint32_t pid; /* of the task that has the CPU */
	bool in_hardirq, in_softirq;

	struct ftrace_task task; /* that leaves, wakes or inherits */
	struct ftrace_task next;
	enum st_state state; /* in which the task leaves */
	unsigned int target_cpu;
	int inherited_priority;

	uint64_t timer; /* its address */
	unsigned int timer_kind;
	int64_t timer_time; /* on its own clock: at a start when it is due, and at an entry now */

	uint32_t handler; /* as st_make_detail() gives it */
	char handler_name[ST_IRQ_NAME_PIECES * 8];

	uint64_t lost; /* at the end of a loss; 0 if unknown */
};

/* What the child finds, in memory that it shares with its parent. */
struct ftrace_findings {
	bool is_finished;
	char problem[128]; /* why it is not; completes "FILE: " */
	bool lacks_events; /* the problem is in how it was recorded */
	char clock[16];
	char buffer[64]; /* the instance that was read; empty for the main buffer */
	unsigned int other_schedules; /* buffers with switches that were not read */
	char missing[320]; /* the events that would have told more, each after a space */
	bool has[FTRACE_TYPES];
	bool has_symbols; /* the function of some timer has a name */
	uint64_t gaps; /* switches away from another task than the last one brought */
	struct ftrace_cpu_findings {
		uint64_t dropped;
		bool loss_possible; /* beyond what is counted */
		bool is_damaged; /* its events were read only up to some place */
	} cpus[FT_MAX_CPUS];
};

static inline bool ftrace_has_timers(const struct ftrace_findings *findings)
{
	return findings->has[FTRACE_TIMER_START] && findings->has[FTRACE_TIMER_ENTRY] &&
	       findings->has[FTRACE_TIMER_EXIT] && findings->has_symbols;
}

static inline void ftrace_add_missing(struct ftrace_findings *findings, const char *event)
{
	size_t length = strlen(findings->missing);

	snprintf(findings->missing + length, sizeof(findings->missing) - length, " %s", event);
}

/* Writes the records of all CPUs to @out. It is NULL in a build without libtracecmd. */
__attribute__((weak)) void ftrace_convert(int fd, FILE *out, struct ftrace_findings *findings);

/* Checks the whole file, and chooses a buffer. NULL if @findings has a problem. */
struct ftrace_file *ftrace_open(int fd, struct ftrace_findings *findings);

/* Gives that buffer's events in time order, as often as it is called. */
void ftrace_scan(struct ftrace_file *file, void (*sink)(void *context, const struct ftrace_event *),
		 void *context);

/* Gives the process a fresh allowance of CPU time. It is killed if it uses one up. */
void ftrace_show_progress(void);

/* Zeroed memory. */
void *ftrace_allocate(size_t size);
