/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What LITMUS^RT's devices dropped during one recording. The driver tells its counts only in the
 * kernel's log, when a device is closed, and they include what was dropped before.
 */
#pragma once

#include "record/device_close.h"
#include "record/devices.h"

/* Takes the devices for this recording alone, and learns their counts so far. Reports failures. */
int devices_claim(struct source *source);

/* Closes LITMUS^RT's devices, and sets what each has dropped since devices_claim(). */
void devices_finish(struct source *source);

/* @closings needs room for every open device. */
void devices_close_all(struct devices *devices, struct closing *closings, bool wants_counts);
