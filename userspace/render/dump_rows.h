/* SPDX-License-Identifier: GPL-2.0-only */
/* Records as the rows of a table, field by field. */
#ifndef PREEN_RENDER_DUMP_ROWS_H
#define PREEN_RENDER_DUMP_ROWS_H

#include "input/format.h"
#include "render/table.h"
#include "core/events.h"

/* A table has the columns of each kind of row in it. */
enum dump_kind {
	DUMP_OVERHEADS = 1,
	DUMP_SCHED = 2,
	DUMP_ENTRIES = 4,
	DUMP_NAMED = 8, /* the first column names the stream */
};

struct dump;

/* These two are like table_begin() and table_end(). */
struct dump *dump_begin(FILE *out, enum table_format format, unsigned int kinds);
int dump_end(struct dump *dump);

/* Says whose rows follow. Both must last that long. */
void dump_stream(struct dump *dump, const char *name, const struct event_table *events);

/* Each is a visitor whose context is a struct dump, and returns table_error(). */
int dump_overheads(void *dump, const void *records, size_t count);
int dump_sched(void *dump, const void *records, size_t count);
int dump_log_entry(void *dump, const struct log_entry *entry);

/* A few records for people, as `preen dump` shows them. Reports its failures. */
int dump_excerpt(FILE *out, const struct event_table *events, const struct ft_record *records,
		 size_t count);

#endif
