// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analyze/explain/handlers.h"
#include "core/facts.h"

/* Only garbage has more. These bound the searches, and the last entry then serves for the rest. */
#define MAX_HANDLERS_OF_A_CPU 1024
#define MAX_NAMES 4096

/* A device's name stands until an IRQ_NAME gives a better one. */
static struct handler_name name_of(uint32_t detail)
{
	const char *known = fact_handler_name(detail);
	struct handler_name name = { 0 };

	if (known)
		snprintf(name.text, sizeof(name.text), "%s", known);
	else
		snprintf(name.text, sizeof(name.text), "%s:%u",
			 st_detail_kind(detail) == ST_HANDLER_SOFTIRQ ? "softirq" : "irq",
			 st_detail_number(detail));
	return name;
}

/* NULL if memory is short. */
static struct handler *handler_of(struct handlers *handlers, unsigned int cpu, uint32_t detail)
{
	cpu_handlers *known = &handlers->by_cpu[cpu];

	array_for_each(handler, known)
		if (handler->detail == detail)
			return handler;
	known->count -= known->count == MAX_HANDLERS_OF_A_CPU;
	if (array_add(known, (struct handler){ detail, -1, name_of(detail) }))
		return NULL;
	return &known->items[known->count - 1];
}

int handlers_feed(struct handlers *handlers, const struct st_record *record)
{
	size_t piece = st_detail_kind(st_detail(record));
	struct handler *handler =
		handler_of(handlers, record->cpu,
			   st_make_detail(ST_HANDLER_DEVICE, st_detail_number(st_detail(record))));

	if (!handler)
		return -ENOMEM;
	if (!piece)
		handler->name = (struct handler_name){ 0 };
	for (size_t i = 0; i < 8 && piece < ST_IRQ_NAME_PIECES; i++)
		handler->name.text[8 * piece + i] = (char)(record->word >> 8 * i);
	handler->id = -1;
	return 0;
}

static int64_t id_of(struct handlers *handlers, const struct handler_name *name)
{
	static const struct handler_name others = { "other handlers" };

	array_for_each(known, &handlers->names)
		if (!strcmp(known->text, name->text))
			return known - handlers->names.items;
	if (handlers->names.count == MAX_NAMES - 1)
		name = &others;
	if (handlers->names.count < MAX_NAMES && array_add(&handlers->names, *name))
		return -ENOMEM;
	return (int64_t)handlers->names.count - 1;
}

int64_t handlers_find(struct handlers *handlers, const struct st_record *fact)
{
	struct handler *handler = handler_of(handlers, fact->cpu, st_detail(fact));

	if (handler && handler->id < 0)
		handler->id = id_of(handlers, &handler->name);
	return handler ? handler->id : -ENOMEM;
}

void handlers_free(struct handlers *handlers)
{
	free(handlers->names.items);
	for (size_t cpu = 0; cpu < FT_MAX_CPUS; cpu++)
		free(handlers->by_cpu[cpu].items);
}
