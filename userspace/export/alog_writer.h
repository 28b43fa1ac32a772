/* SPDX-License-Identifier: GPL-2.0-only */
/* A log is gathered before it is written: its header counts the events, and they go by time. */
#pragma once

#include <stdio.h>

#include "base/time_queue.h"
#include "capture/record_file.h"
#include "input/formats/alog.h"

/* How the first line of every export ends. */
#define ALOG_SIGNATURE "0 0 0 0 0 preen export"

#define ALOG_BATCH 256

struct alog_entry {
	int64_t time_ns;
	int64_t data;
	int32_t type;
	uint32_t process;
	size_t extra; /* where its task and comment are; 0 if it has neither */
};

struct alog_writer {
	ARRAY_OF(struct alog_entry) definitions;
	struct time_queue events;
	/* Events reach the queue through this, so that another thread can sort them. */
	const struct stream_visitor *outlet;
	void *outlet_context;
	struct alog_entry batch[ALOG_BATCH];
	size_t batched;
	uint64_t event_count;
	uint32_t process_count;
	int64_t first_ns, last_ns;
	ARRAY_OF(char) extras;
	int64_t type_count; /* no event has this type or a later one */
	bool keeps_fractions; /* of microseconds, which MPICH's own tools cannot read */
};

/* With @keeps_order, events are written as they were added. */
void alog_writer_init(struct alog_writer *writer, bool keeps_order);

/* Runs @add_all, which alone may add entries, on a spare core if @is_long. Returns as that does. */
int alog_writer_gather(struct alog_writer *writer, bool is_long, int (*add_all)(void *context),
		       void *context);

/* Takes an event, a send, a receive or a definition. These report their failures. */
int alog_writer_add(struct alog_writer *writer, const struct log_entry *record);
/* Failed writes are left in the error flag of @out. */
int alog_writer_print(struct alog_writer *writer, FILE *out);
void alog_writer_free(struct alog_writer *writer);
