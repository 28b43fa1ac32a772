/* SPDX-License-Identifier: GPL-2.0-only */
/* Which files `preen clean` and `ftsort` may be given. */
#pragma once

#include "input/input.h"

/* Fails, and says why, unless @input is a bare overhead file that has not been cleaned. */
int input_check_cleanable(const struct input *input);

/* Whether it is a .raw file beside a manifest, and so not to be treated as a loose file. */
bool input_is_capture_member(const struct input *input);
