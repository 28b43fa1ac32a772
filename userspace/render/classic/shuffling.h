/* SPDX-License-Identifier: GPL-2.0-only */
/* Random subsets of sample files. The draw depends only on a file's name and its samples. */
#pragma once

#include "input/input.h"

static inline uint64_t sample_count(const struct input *input)
{
	return input->size / sizeof(float);
}

/*
 * Writes @wanted samples of @input, in random order, to its name with .sf32 for .float32: in
 * @directory, or beside it if that is NULL. A file with no more than that is copied as it is.
 * Logs what it does, and reports its failures.
 */
int shuffle_and_truncate(const struct input *input, uint64_t wanted, const char *directory);
