/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading the overhead streams whose counters no manifest has. */
#pragma once

#include "input/run.h"

/*
 * Fills in their counters, on all cores, and notes in the manifest of a bare file which events it
 * holds. A clean file without its manifest stays uncounted. Reports its failures.
 */
int census_take(const struct runs *runs);
