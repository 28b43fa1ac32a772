/* SPDX-License-Identifier: GPL-2.0-only */
/* What `preen info` says of each input: how it was made, and what was lost or rejected. */
#pragma once

#include "input/input.h"
#include "render/table.h"

/* On standard output, after census_take(). Reports its failures. */
int info_print(const struct input *inputs, size_t count, enum table_format format);
