/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Which files of a directory or an archive are its traces. People keep copies and results beside
 * them, and no record may count twice.
 */
#pragma once

#include "input/locate.h"

/*
 * Whether its name allows that the file is a trace, and not a backup, a hidden file or an archive.
 */
bool folder_may_hold_trace(const char *name);

/*
 * Of the locations from index @first on, keeps the captures and the traces, in the order of their
 * names. Fails if there are none in @path, and reports its failures.
 */
int folder_choose(struct locations *found, size_t first, const char *path);
