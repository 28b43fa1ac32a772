/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The loop that moves records from the source to the sinks. It reads every stream in one sweep,
 * sleeps as long as is safe, and after a stop reads each to its end.
 */
#pragma once

#include "record/recorder.h"

/* Returns when every stream has ended. Failures end up in recorder->error. */
void drain(struct recorder *recorder);

/* If @err is one: keeps the first, and stops. */
void drain_fail(struct recorder *recorder, int err);

/* Notes the writes that have ended and starts the next; false if the engine itself fails. */
bool drain_pump(struct recorder *recorder);
