/* SPDX-License-Identifier: GPL-2.0-only */
/* Cleaning a file in place, so that at every instant it holds each of its records once. */
#ifndef PREEN_CLEAN_CLEAN_IN_PLACE_H
#define PREEN_CLEAN_CLEAN_IN_PLACE_H

#include "capture/record_file.h"
#include "core/sanitizer.h"

/* With @to_native, a foreign file also changes byte order. Reports its failures. */
int clean_in_place(const struct record_file *raw, const struct sanitizer_settings *settings,
		   bool to_native, struct sanitizer_counters *counters);

#endif
