/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the Feather-Trace devices under any name that a release or a small system gives them. It
 * opens none.
 */
#pragma once

#include <preen/device.h>

#include "record/source.h"

bool device_files_exist(void);

/* Adds a stream, with its path as the origin, for each device of @kind on the requested CPUs. */
int device_files_add(struct source *source, const struct source_request *request,
		     enum stream_kind kind);
