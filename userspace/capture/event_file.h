/* SPDX-License-Identifier: GPL-2.0-only */
/* --event-table: a kernel fork's events, one a line. */
#pragma once

#include "core/events.h"

/* Adds the file's events to @table, and reports its failures. A NULL @path adds none. */
int event_file_load(struct event_table *table, const char *path);

/* The same for its contents, which it changes. @text has a NUL after its @size bytes. */
int event_file_parse(struct event_table *table, char *text, size_t size, const char *path);
