/* SPDX-License-Identifier: GPL-2.0-only */
/* One pass of the sanitizer over a raw file: the loop that every destination of clean.h shares. */
#pragma once

#include "clean/clean.h"
#include "clean/patches.h"
#include "clean/window.h"

/*
 * A pass without a window has given up. Either one verdict covers several latencies, which only
 * the records can tell apart, or the changes cannot be written as patches.
 */
#define PASS_NEEDS_WINDOW 1

/*
 * Sends records and verdicts to @window. Without one it keeps no records, shares the file among
 * the cores, and adds the changes to @patches if that is not NULL. Fills in the counters of
 * @cleaning and returns 0, or returns PASS_NEEDS_WINDOW, or as clean_file() does.
 */
int pass_run(struct cleaning *cleaning, const struct sanitizer_settings *settings,
	     struct window *window, struct patches *patches);

/* The pass for CLEAN_TO_SHARES. It fails wherever one window would need a second pass. */
int pass_run_shares(struct cleaning *cleaning);
