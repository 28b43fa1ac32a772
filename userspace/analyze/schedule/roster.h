/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A run's threads, read ahead of its samples and jobs. A thread can be renamed, and this lets all
 * that it did go by the one name that tables show, its last.
 */
#pragma once

#include "input/run.h"

/* Fills in run->roster, unless that has been done. Only the main thread may. Reports failures. */
int roster_read(struct run *run);
