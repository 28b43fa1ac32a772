/* SPDX-License-Identifier: GPL-2.0-only */
/* What ftsort lends to ft-sort-traces. */
#pragma once

#include "input/input.h"

/* As ftsort without options, but with the counters on standard output. Reports its failures. */
int ftsort_plainly(const struct input *input);
