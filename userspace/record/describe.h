/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Puts what is known of the machine and the run into the manifest: at the start all that can be
 * said then, so that a killed recording has it too, and at the end the rest.
 */
#pragma once

#include "record/recorder.h"

void describe_start(const struct recorder *recorder);
void describe_end(const struct recorder *recorder);

/* LITMUS^RT's active plugin; -errno on other kernels. */
int active_plugin(char *name, size_t size);
