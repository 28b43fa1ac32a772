/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The clean records of an overhead stream, each with its time unwrapped. Whatever puts overhead
 * records or samples on the timeline gets their times here. A latency also gets the pid of the task
 * that its timer woke, where the records before it tell that.
 */
#pragma once

#include "input/reader.h"

struct tick_block {
	uint64_t first; /* the index in the stream */
	size_t count;
	const struct ft_record *records;
	const int64_t *ticks; /* as clock_reader_next() gives them */
};

struct tick_visitor {
	int (*visit)(void *context, const struct tick_block *block);
	void (*restart)(void *context); /* optional, as for stream_scan() */
};

int tick_scan(const struct sample_source *source, const struct tick_visitor *visitor,
	      void *context);

/* Where a kept sample begins, as clock_place() gives it. @block holds its last record. */
int64_t sample_place(const struct sample_source *source, const struct sample *sample,
		     const struct tick_block *block);
