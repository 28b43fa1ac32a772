/* SPDX-License-Identifier: GPL-2.0-only */
/* What `record` and the drop-ins say on stderr before and after a recording. */
#pragma once

#include "record/recorder.h"

/* Each prints only if there is something to say. */
void report_missing_events(const struct manifest *manifest, const struct event_set *wanted);
void report_emptiness(const struct recorder *recorder);

/* @path is the capture's; NULL if the run is not kept. */
void report_start(const struct recorder *recorder, const char *path);
/* @asked has the events and sets that the user named. */
void report_end(const struct recorder *recorder, const char *path, const char *const *asked,
		size_t asked_count);
