/* SPDX-License-Identifier: GPL-2.0-only */
/* Cleaning a raw file exactly, in bounded memory, with nowhere to patch a late verdict. */
#ifndef PREEN_CLEAN_CLEAN_SCAN_H
#define PREEN_CLEAN_CLEAN_SCAN_H

#include "capture/record_file.h"
#include "core/sanitizer.h"

/*
 * Visits the cleaned records in native byte order; with no visitor it only counts. The byte order
 * is the file's, whatever the settings say. Reports its failures.
 */
int clean_scan(const struct record_file *raw, const struct sanitizer_settings *settings,
	       const struct stream_visitor *visitor, void *context,
	       struct sanitizer_counters *counters);

#endif
