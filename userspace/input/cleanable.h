/* SPDX-License-Identifier: GPL-2.0-only */
/* Which files `preen clean` and `ftsort` may be given. */
#pragma once

#include "input/input.h"

/* Whether @input is a bare overhead file that has not been cleaned. */
bool input_needs_cleaning(const struct input *input);

/* Fails, and says why, unless it is such a file, and in step. */
int input_check_cleanable(const struct input *input);

/* Fails if a file of it has stray bytes, which a clean file could neither keep nor drop. */
int input_check_in_step(const struct input *input);

/* Whether it is a .raw file beside a manifest, and so not to be treated as a loose file. */
bool input_is_capture_member(const struct input *input);
