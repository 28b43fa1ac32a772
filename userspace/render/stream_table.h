/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of streams that info and clean print. These report their failures. */
#pragma once

#include "input/input.h"
#include "render/table.h"

/* For people: a row for each stream, and a total. */
int stream_table_print(FILE *out, enum table_format format, const struct stream_info *streams,
		       size_t count);

/* For the streams of several inputs, which a first column names. table_end() ends it. */
struct table *stream_table_begin(FILE *out, enum table_format format);
void stream_table_add(struct table *table, const char *input, const struct stream_info *stream);
