/* SPDX-License-Identifier: GPL-2.0-only */
/* Arrays of rows that each begin with an int64_t time. */
#ifndef PREEN_BASE_TIME_SORT_H
#define PREEN_BASE_TIME_SORT_H

#include <stddef.h>
#include <stdint.h>

/* Stable, and the faster the more is in order already. Reports its failure. */
int time_sort(void *rows, size_t count, size_t row_size);

#endif
