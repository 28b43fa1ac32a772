/* SPDX-License-Identifier: GPL-2.0-only */
/* What ft-extract-samples does: a file of float32 samples for each overhead in each trace. */
#pragma once

#include "input/input.h"

/*
 * Each input is one overhead stream. The files go into the current directory, and each replaces an
 * earlier one only once it is whole. Logs what it does, and reports its failures.
 */
int extract_sample_files(const struct input *inputs, size_t count);
