/* SPDX-License-Identifier: GPL-2.0-only */
/* What `preen list` prints. These report their failures. */
#pragma once

#include "capture/manifest.h"
#include "render/table.h"

int list_directory(const struct manifest *manifest, enum table_format format);
int list_call_sites(const char *path, const struct event_table *events, enum table_format format);
