/* SPDX-License-Identifier: GPL-2.0-only */
/* The "events" array of a manifest. */
#pragma once

#include "capture/manifest.h"

json_t *manifest_events_json(const struct manifest *manifest);

/* Replaces the manifest's table. On failure, @error says what is wrong. */
int manifest_events_parse(struct manifest *manifest, json_t *events, json_error_t *error);

/* Fills in @error, and returns -EINVAL. */
__attribute__((format(printf, 2, 3))) int manifest_reject(json_error_t *error, const char *format,
							  ...);
