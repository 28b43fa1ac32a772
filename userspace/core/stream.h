/* SPDX-License-Identifier: GPL-2.0-only */
/* A stream is one device's records. */
#pragma once

#include <stddef.h>

#include <preen/record.h>
#include <preen/sched_record.h>

enum stream_kind {
	STREAM_CPU,
	STREAM_MSG,
	STREAM_SCHED,
	STREAM_KINDS,
};

static inline const char *stream_kind_name(enum stream_kind kind)
{
	static const char *const names[] = { "cpu", "msg", "sched" };

	return names[kind];
}

static inline size_t stream_record_size(enum stream_kind kind)
{
	return kind == STREAM_SCHED ? sizeof(struct st_record) : sizeof(struct ft_record);
}
