/* SPDX-License-Identifier: GPL-2.0-only */
/* What ftsort lends to ft-sort-traces. */
#pragma once

/* As `ftsort PATH`, but with the counters on standard output. Reports its failures. */
int ftsort_plainly(const char *path);
