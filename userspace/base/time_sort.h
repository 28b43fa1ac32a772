/* SPDX-License-Identifier: GPL-2.0-only */
/* Arrays of rows that each begin with an int64_t time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Stable, and the faster the more is in order already. Reports its failure. */
int time_sort(void *rows, size_t count, size_t row_size);
