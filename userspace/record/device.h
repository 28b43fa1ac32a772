/* SPDX-License-Identifier: GPL-2.0-only */
/* Operations on one open Feather-Trace device, be it LITMUS^RT's or the module's. None blocks. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include <preen/device.h>

/* Like open(), for reading. */
int device_open(const char *path);

/* False unless the device is preen's module's. */
bool device_status(int fd, struct ft_device_status *status);

/* What the module's probes take for each record, in ns; 0 if it does not say. */
double device_probe_cost(int fd);

/* Like read(), but gives -EINTR after a moment if the device sleeps despite O_NONBLOCK. */
ssize_t device_read_guarded(int fd, void *data, size_t size);

/* Calibrates from each CPU in turn, and reports a failure. */
int device_calibrate(int fd, const char *path);
