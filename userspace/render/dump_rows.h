/* SPDX-License-Identifier: GPL-2.0-only */
/* Records as the rows of a table, field by field. */
#ifndef PREEN_RENDER_DUMP_ROWS_H
#define PREEN_RENDER_DUMP_ROWS_H

#include "input/formats/alog.h"
#include "render/table.h"
#include "core/events.h"

/* A table has the columns of each kind of row in it. */
enum dump_kind {
	DUMP_OVERHEADS = 1,
	DUMP_SCHED = 2,
	DUMP_ALOG = 4,
	DUMP_NAMED = 8, /* the first column names the stream */
};

struct dump;

/* These two are like table_begin() and table_end(). */
struct dump *dump_begin(FILE *out, enum table_format format, unsigned int kinds);
int dump_end(struct dump *dump);

/* Says whose rows follow. Both must last that long. */
void dump_stream(struct dump *dump, const char *name, const struct event_table *events);

/* Each returns table_error(). */
int dump_overheads(struct dump *dump, const struct ft_record *records, size_t count);
int dump_sched(struct dump *dump, const struct st_record *records, size_t count);
int dump_alog(struct dump *dump, const struct alog *log, const struct alog_record *record);

/* A few records for people, as `preen dump` shows them. Reports its failures. */
int dump_excerpt(FILE *out, const struct event_table *events, const struct ft_record *records,
		 size_t count);

#endif
