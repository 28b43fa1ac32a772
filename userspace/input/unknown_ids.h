/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Records whose event id is in no table, as forks and old kernels write them. They give no samples.
 */
#pragma once

#include "input/input.h"

/* After a scan of @stream: keeps those of its @counts by id that are unknown. Reports failures. */
int unknown_ids_keep(const struct input *input, struct stream_info *stream,
		     const uint64_t counts[FT_EVENT_IDS]);

/* Names them on stderr, if there are any. */
void unknown_ids_note(const struct input *input);
