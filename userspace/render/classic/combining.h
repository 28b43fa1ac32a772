/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Joins sample files whose names differ only in some keys. A combined file holds each source once,
 * however often it is given: a ledger in .preen-combined/ says which bytes came from where.
 */
#pragma once

#include "input/input.h"

/* Into the current directory. Logs what it does, and reports its failures. */
int combine_sample_files(const struct input *inputs, size_t count, const char *const *keys,
			 size_t key_count);
