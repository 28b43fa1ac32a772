/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finding the parts of a file. One begins behind stray bytes, or where the sequence numbers jump
 * further than rule 2 could mend and that cannot be loss. An ordinary file is only sampled.
 */
#pragma once

#include "input/run.h"

/* Gives a stream of @input its parts, and tells of stray bytes. Reports its failures. */
int parts_find(const struct input *input, struct stream_info *stream);

/* Puts the parts of a run's bare files on one timeline, if they begin on both sides of a wrap. */
void parts_align_clocks(const struct run *run);
