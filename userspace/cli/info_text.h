/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PREEN_CLI_INFO_TEXT_H
#define PREEN_CLI_INFO_TEXT_H

#include "capture/input.h"

/* `preen info` for people, on standard output. Reports its failures. */
int info_print_text(const struct input *input);

#endif
