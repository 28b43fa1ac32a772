/* SPDX-License-Identifier: GPL-2.0-only */
/* The directory of a machine or a capture: its devices, event sets and counters. */
#pragma once

#include "capture/manifest.h"

/* As `preen list --json` prints it and a manifest stores it; NULL if memory is short. */
json_t *directory_json(const struct manifest *manifest);
