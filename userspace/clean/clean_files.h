/* SPDX-License-Identifier: GPL-2.0-only */
/* The files that cleaning writes, and what they may replace. These report their failures. */
#ifndef PREEN_CLEAN_CLEAN_FILES_H
#define PREEN_CLEAN_CLEAN_FILES_H

#include "base/output.h"
#include "capture/record_file.h"
#include "core/sanitizer.h"

struct cleaning {
	const struct record_file *raw;
	const struct sanitizer_settings *settings;
	struct sanitizer_counters *counters;
	size_t cores;
	bool to_native;
	bool replaces_raw;
};

/* Fills @output with the cleaned records and any trailing bytes. */
int clean_file_write(const struct output_file *output, struct cleaning *cleaning);

/* Fails unless nothing is at @path, or what is there was cleaned from @raw. */
int clean_file_may_replace(const char *path, const struct record_file *raw);

/* Copies @raw to @path. If something is there already, it must be that copy. */
int raw_file_copy(const char *path, const struct record_file *raw);

/* Whether @path is a .raw file beside a manifest, and so not to be treated as a loose file. */
bool is_capture_member(const char *path);

#endif
