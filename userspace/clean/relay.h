/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Scans records on one core while they are visited on another. The visitor sees the same
 * records and restarts as without the relay, though in blocks of other lengths.
 */
#pragma once

#include "capture/record_file.h"

/* A shorter scan is over before a second thread pays. */
#define RELAY_WORTH_RECORDS 200000

typedef int scan_function(void *source, const struct stream_visitor *visitor, void *context);

/*
 * Acts as @scan(@source, @visitor, @context), but only the visitor runs in the caller's thread. A
 * record has at most 128 KiB.
 */
int relay_scan(scan_function *scan, void *source, size_t record_size,
	       const struct stream_visitor *visitor, void *context);
