// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "core/events.h"

#define TASKS_ANY true
#define TASKS_RT false
#define BUILT_IN(name, id, kind, stream, tasks, category, description) \
	{ EVENT_##kind, STREAM_##stream, id, TASKS_##tasks, #name, category, description },

static const struct event built_in[] = { FT_EVENTS(BUILT_IN) };

void event_table_init(struct event_table *table)
{
	memset(table, 0, sizeof(*table));
	for (size_t i = 0; i < sizeof(built_in) / sizeof(built_in[0]); i++)
		table->events[built_in[i].id] = built_in[i];
}

const struct event *event_by_id(const struct event_table *table, unsigned int id)
{
	if (id >= FT_EVENT_IDS)
		return NULL;
	if (table->events[id].kind != EVENT_UNUSED)
		return &table->events[id];
	return id && event_is_pair(&table->events[id - 1]) ? &table->events[id - 1] : NULL;
}

static int fold(char letter)
{
	return letter == '-' ? '_' : toupper((unsigned char)letter);
}

/* What follows @prefix in @text; NULL if it starts otherwise. */
static const char *after(const char *text, const char *prefix)
{
	for (; *prefix; text++, prefix++)
		if (fold(*text) != fold(*prefix))
			return NULL;
	return text;
}

static bool same_name(const char *a, const char *b)
{
	const char *rest = after(a, b);

	return rest && !*rest;
}

const struct event *event_by_name(const struct event_table *table, const char *name)
{
	for (int id = 0; id < FT_EVENT_IDS; id++)
		if (table->events[id].kind != EVENT_UNUSED &&
		    same_name(table->events[id].name, name))
			return &table->events[id];
	return NULL;
}

int event_record_id(const struct event_table *table, const char *name)
{
	for (int id = 0; id < FT_EVENT_IDS; id++) {
		const struct event *event = &table->events[id];
		const char *suffix = event->kind == EVENT_UNUSED ? NULL : after(name, event->name);

		if (!suffix)
			continue;
		if (same_name(suffix, event_is_pair(event) ? "_START" : ""))
			return id;
		if (event_is_pair(event) && same_name(suffix, "_END"))
			return FT_END(id);
	}
	return -ENOENT;
}

int event_set_add(struct event_set *set, const struct event_table *table, const char *name)
{
	int err = -ENOENT;

	for (int id = 0; id < FT_EVENT_IDS; id++) {
		const struct event *event = &table->events[id];

		if (event->kind != EVENT_UNUSED &&
		    (same_name(name, event->name) || same_name(name, event->category) ||
		     same_name(name, "all"))) {
			set->has[id] = true;
			err = 0;
		}
	}
	return err;
}
