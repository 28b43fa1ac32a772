/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Overhead records as ftdump lists them, and their ids as `ft2csv -l` does. These report failures.
 */
#pragma once

#include "input/input.h"

/* @input is one overhead stream, whose records are taken as they stand. */
int print_records(const struct input *input);
int print_record_kinds(const struct input *input);
