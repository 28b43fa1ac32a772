/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of the alog reader share. */
#pragma once

#include "input/formats/alog.h"

#define ALOG_MAX_SHARING 16 /* states that start or end with one event */

/* A line as it is written: the record's time is only that within the cycle. */
struct alog_line {
	struct log_entry record;
	int64_t cycle;
	int64_t tag, size; /* of a send or a receive */
};

/* What the header says about one event. */
struct alog_label {
	int64_t key;
	char *name;
	char *role; /* "STATE_START" or "STATE_END", for its first state */
	unsigned int state_count;
	uint16_t states[ALOG_MAX_SHARING];
};

static inline bool alog_is_record(int32_t type)
{
	return type >= 0 || type == ALOG_SEND || type == ALOG_RECEIVE;
}

/* Visits every line but blank ones and comments; a malformed one is a reported failure. */
int alog_read_lines(const struct alog *log, int (*visit)(void *context, struct alog_line *line),
		    void *context);

/* Adds the cycles to the line's time, or reports that the sum is too large. */
int alog_add_cycles(const struct alog *log, struct alog_line *line);

/* Reports @fault with the file and the line, and returns -EINVAL. */
int alog_reject(const struct alog *log, uint64_t line, const char *fault);

const struct alog_label *alog_event_label(const struct alog *log, int32_t event);
