/* SPDX-License-Identifier: GPL-2.0-only */
/* The packets of a Perfetto trace. Perfetto sorts them, so they may come in any order. */
#pragma once

#include <stdio.h>

#include "core/schedule.h"
#include "base/common.h"

#define PERFETTO_FLUSH_BYTES (256 * KIB)
#define PERFETTO_MAX_PACKET (4 * KIB)

/* Starts zeroed but for the stream, whose error flag tells of failed writes. */
struct perfetto_writer {
	FILE *stream;
	uint32_t machine; /* whose threads and CPUs follow; each run is a machine of its own */
	uint64_t track_count;
	size_t used;
	uint8_t buffer[PERFETTO_FLUSH_BYTES + PERFETTO_MAX_PACKET];
};

enum perfetto_event_type {
	PERFETTO_BEGIN = 1,
	PERFETTO_END,
	PERFETTO_INSTANT,
	PERFETTO_COUNTER,
};

struct perfetto_event {
	enum perfetto_event_type type;
	uint64_t track;
	int64_t time;
	const char *name; /* optional, like all that follows */
	const char *value_name; /* shows the value beside anything but a counter */
	int64_t value;
	uint64_t starts_flow, ends_flow;
};

/* One side of a context switch. */
struct perfetto_task {
	const struct thread *thread;
	int priority;
};

/* Returns the new track, which is never 0. @label, unless NULL, stands before the name. */
uint64_t perfetto_add_track(struct perfetto_writer *writer, const char *label, const char *name,
			    bool is_counter);
void perfetto_add_event(struct perfetto_writer *writer, const struct perfetto_event *event);

/* Comes before any switch, and tells Perfetto how to read the states. Either may be NULL. */
void perfetto_add_kernel(struct perfetto_writer *writer, const char *release, const char *machine);
void perfetto_add_thread(struct perfetto_writer *writer, const struct thread *thread);
void perfetto_end_thread(struct perfetto_writer *writer, const struct thread *thread);
void perfetto_add_switch(struct perfetto_writer *writer, unsigned int cpu, int64_t time,
			 struct perfetto_task from, enum st_state state, struct perfetto_task to);
void perfetto_add_wakeup(struct perfetto_writer *writer, unsigned int cpu, int64_t time,
			 struct perfetto_task task);

void perfetto_flush(struct perfetto_writer *writer);
