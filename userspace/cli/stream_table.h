/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of streams that info, clean and record print. */
#ifndef PREEN_CLI_STREAM_TABLE_H
#define PREEN_CLI_STREAM_TABLE_H

#include "capture/manifest.h"
#include "cli/table.h"

/*
 * A row for each stream, and for people a total. The rules' counters are null in a stream that
 * is not "cleaned". Reports its failures.
 */
int stream_table_print(FILE *out, enum table_format format, const struct stream_info *streams,
		       size_t count);

#endif
