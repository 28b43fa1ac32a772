/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PREEN_RENDER_INFO_TEXT_H
#define PREEN_RENDER_INFO_TEXT_H

#include "input/input.h"

/* `preen info` for people, on standard output. Reports its failures. */
int info_print_text(const struct input *input);

#endif
