/* SPDX-License-Identifier: GPL-2.0-only */
/* MPICH's text log. Times are in ns here, with the timer's cycles added in. */
#pragma once

#include "base/array.h"
#include "input/format.h"

/* Types from 0 up are events. */
enum alog_type {
	ALOG_CREATOR = -1,
	ALOG_EVENT_COUNT = -2,
	ALOG_PROCESS_COUNT = -3,
	ALOG_TASK_COUNT = -4,
	ALOG_TYPE_COUNT = -5,
	ALOG_START_TIME = -6,
	ALOG_END_TIME = -7,
	ALOG_CYCLE_COUNT = -8,
	ALOG_EVENT_NAME = -9,
	ALOG_EVENT_FORMAT = -10,
	ALOG_ROLLOVER = -11,
	ALOG_STATE = -13,
	ALOG_PROCESS_NAME = -15,
	ALOG_SEND = -101,
	ALOG_RECEIVE = -102,
};

#define ALOG_MAX_PROCESSES (1 << 20)
#define ALOG_MAX_STATES MAX_SAMPLE_KINDS
#define ALOG_MAX_LINE ((size_t)64 << 10)

/* Every name in a log is arbitrary bytes. */
struct alog_state {
	int32_t start_event, end_event;
	char *name; /* never empty */
	char *color; /* "color:bitmap", or what there is of it */
};

struct alog {
	const char *path;
	int fd;
	char *creator; /* may be NULL */
	int64_t rollover_ns;
	ARRAY_OF(struct alog_state) states; /* in the order of their definitions */
	/* From the records, whatever the header claims. */
	uint64_t record_count;
	uint32_t process_count; /* the highest process, plus 1 */
	int64_t first_ns, last_ns;
	void *labels; /* by event */
};

/* Where one end of a state stands. Line 0 means that the log lacks that end. */
struct alog_point {
	int64_t time_ns;
	uint64_t line;
};

struct alog_span {
	size_t state; /* an index into the log's states */
	uint32_t process;
	struct alog_point start, end;
};

/*
 * Each is optional, and non-zero ends the scan with that value. Records come in the order of
 * the file, and a span or a message right after its second record. Those that never get one
 * come last. An end closes the latest start of its state in its process, and messages with the
 * same sender, receiver and tag arrive in the order in which they were sent.
 */
struct alog_visitor {
	entry_sink *record; /* in a send or a receive, the data is the other process */
	int (*span)(void *context, const struct alog_span *span);
	message_sink *message;
};

/* These report their failures. Opening checks every line; @fd and @path stay the caller's. */
int alog_open(struct alog *log, int fd, const char *path);
int alog_scan(const struct alog *log, const struct alog_visitor *visitor, void *context);
void alog_close(struct alog *log);

/* Its event's name, else STATE_START or STATE_END, or "send" or "receive"; may be NULL. */
const char *alog_record_name(const struct alog *log, int32_t type);

/* The log that @input is, for the export that copies logs; NULL if it is something else. */
const struct alog *alog_of(const struct input *input);

/* Whether a file that starts with these bytes is meant as a log. */
bool alog_is_likely(const char *data, size_t size);
