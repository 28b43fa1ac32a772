/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Closes Feather-Trace devices, and learns from that how many records they dropped.
 *
 * LITMUS^RT sleeps a second in a device's last close, and then logs the count without the device's
 * name. Here any number of closes take one second together, and a count is given to a device only
 * if it cannot be another's.
 */
#pragma once

#include <stddef.h>

#include "record/kernel_log.h"

struct closing {
	int fd;
	bool was_last; /* no other program had the device open */
	int64_t logged; /* the kernel's count; -1 if unknown */
};

/*
 * Only if it @wants_counts does it look for them, which keeps other preens from closing meanwhile.
 */
void devices_close(struct closing *closings, size_t count, struct kernel_log *log,
		   bool wants_counts);
