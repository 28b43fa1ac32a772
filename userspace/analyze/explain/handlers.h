/* SPDX-License-Identifier: GPL-2.0-only */
/* The interrupt handlers of a run. Each name gets one id, on whichever CPU and line it comes. */
#pragma once

#include <stdint.h>

#include <preen/sched_record.h>

#include "base/array.h"

struct handler_name {
	char text[8 * ST_IRQ_NAME_PIECES + 1];
};

/* What a fact's detail stands for on one CPU at present. */
struct handler {
	uint32_t detail;
	int64_t id; /* negative until it is asked for */
	struct handler_name name;
};

typedef ARRAY_OF(struct handler) cpu_handlers;

/* Starts zeroed. */
struct handlers {
	ARRAY_OF(struct handler_name) names; /* by id */
	cpu_handlers by_cpu[FT_MAX_CPUS];
};

/* Takes an IRQ_NAME. Returns 0 or -ENOMEM. */
int handlers_feed(struct handlers *handlers, const struct st_record *record);
/* The id of the handler that is the detail of @fact, or -ENOMEM. */
int64_t handlers_find(struct handlers *handlers, const struct st_record *fact);
void handlers_free(struct handlers *handlers);

/* Any bytes. */
static inline const char *handler_name(const struct handlers *handlers, uint32_t id)
{
	return handlers->names.items[id].text;
}
