/* SPDX-License-Identifier: GPL-2.0-only */
/* How arbitrary bytes stay text in each table format. */
#ifndef PREEN_CLI_TABLE_QUOTE_H
#define PREEN_CLI_TABLE_QUOTE_H

#include "cli/table.h"

/* Whether @bytes need no more than JSON's quotation marks. Most names are like that. */
bool table_is_plain(enum table_format format, const char *bytes, size_t length);

/* A new string; NULL if memory is short. */
char *table_quote(enum table_format format, const char *bytes, size_t length);

#endif
