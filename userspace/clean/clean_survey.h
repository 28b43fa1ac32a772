/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding what the rules would do to a raw file, on several cores. */
#ifndef PREEN_CLEAN_CLEAN_SURVEY_H
#define PREEN_CLEAN_CLEAN_SURVEY_H

#include "capture/record_file.h"
#include "core/sanitizer.h"

/* Moves and marks, in the order that they were decided. The caller frees the list. */
struct edit_log {
	struct sanitizer_decision *list;
	size_t count;
	size_t limit;
	bool (*accepts)(const struct sanitizer_decision *edit); /* optional */
};

/* There are too many edits, or one that the log does not accept. */
#define SURVEY_GAVE_UP 1

/* @log may be NULL. Returns 0, SURVEY_GAVE_UP with nothing counted, or a failure, reported. */
int clean_survey(const struct record_file *raw, const struct sanitizer_settings *settings,
		 size_t cores, struct edit_log *log, struct sanitizer_counters *counters);

#endif
