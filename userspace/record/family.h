/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The processes that descend from the workload. They are found in /proc, because a process group
 * of their own would take them out of the terminal's foreground, and a daemon would leave it.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/array.h"

struct relative {
	pid_t pid, parent;
	uint64_t born; /* tells it from a later process with its pid */
	bool belongs;
	bool was_asked; /* to end */
};

struct family {
	bool adopts; /* orphans become our children, and we have no others */
	ARRAY_OF(struct relative) members; /* by pid; free() of the items releases the family */
};

/* Before the workload is forked. */
void family_begin(struct family *family);

/* Finds those that live now, but for @head itself, which is 0 once it has ended. */
void family_update(struct family *family, pid_t head);

/* These reach the members that the last update found. Each is asked only once. */
void family_ask_to_end(struct family *family);
void family_kill(const struct family *family);
