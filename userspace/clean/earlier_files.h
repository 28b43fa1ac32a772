/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps a rerun of `preen clean` from destroying records. These report their failures. */
#pragma once

#include "capture/record_file.h"

/* Fails unless nothing is at @path, or what is there was cleaned from @raw. */
int check_earlier_clean_file(const char *path, const struct record_file *raw);

/* Copies @raw to @path. If something is there already, it must be that copy. */
int copy_raw_file_once(const char *path, const struct record_file *raw);
