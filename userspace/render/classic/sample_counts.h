/* SPDX-License-Identifier: GPL-2.0-only */
/* The table in counts.csv: for each overhead, the fewest samples that any of its files has. */
#pragma once

#include "input/input.h"

/* Both take files of float32 samples, and report their failures. */
int print_sample_counts(const struct input *inputs, size_t count);

/* Draws from each file as many samples as the table at @path gives its overhead, and logs that. */
int select_samples(const char *path, const struct input *inputs, size_t count);
