/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints records as the rows of a table, field by field, in bounded memory. */
#pragma once

#include "input/reader.h"
#include "input/run.h"
#include "render/table.h"

/*
 * Prints every record of the inputs. People get a table for each kind of record, and programs one
 * table that has the columns of all. Reports its failures.
 */
int dump_inputs(FILE *out, const struct runs *runs, enum table_format format,
		enum stream_view view);

/* A few records for people, as `preen dump` shows them. Reports its failures. */
int dump_excerpt(FILE *out, const struct event_table *events, const struct ft_record *records,
		 size_t count);
