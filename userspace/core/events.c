// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/events.h"

#define TASKS_ANY true
#define TASKS_RT false
#define BUILT_IN(name, id, kind, stream, tasks, category, description) \
	{ EVENT_##kind, STREAM_##stream, id, TASKS_##tasks, false, #name, category, description },

static const struct event built_in[] = { FT_EVENTS(BUILT_IN) };

void event_table_init(struct event_table *table)
{
	memset(table, 0, sizeof(*table));
	for (size_t i = 0; i < sizeof(built_in) / sizeof(built_in[0]); i++)
		table->events[built_in[i].id] = built_in[i];
}

void event_table_free(struct event_table *table)
{
	for (int id = 0; id < FT_EVENT_IDS; id++)
		if (table->events[id].owns_text)
			free((char *)table->events[id].name);
	memset(table, 0, sizeof(*table));
}

void event_table_swap(struct event_table *a, struct event_table *b)
{
	struct event_table was_a = *a;

	*a = *b;
	*b = was_a;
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

const char *event_record_name(const struct event_table *table, unsigned int id,
			      char name[EVENT_RECORD_NAME_SIZE])
{
	const struct event *event = event_by_id(table, id);

	if (event && event_is_pair(event))
		snprintf(name, EVENT_RECORD_NAME_SIZE, "%s_%s", event->name,
			 id == event->id ? "START" : "END");
	else if (event || id == FT_MARKED)
		snprintf(name, EVENT_RECORD_NAME_SIZE, "%s", event ? event->name : "MARKED");
	else
		snprintf(name, EVENT_RECORD_NAME_SIZE, "EVENT_%u", id);
	return name;
}

const char *st_type_name(unsigned int type)
{
	static const char *const names[ST_TYPE_END] = {
		NULL,	     "NAME",	    "PARAM",	      "RELEASE",    "ASSIGNED",
		"SWITCH_TO", "SWITCH_AWAY", "COMPLETION",     "BLOCK",	    "RESUME",
		"ACTION",    "SYS_RELEASE", "NP_ENTER",	      "NP_EXIT",    "WAKING",
		"TIMER_SET", "TIMER_FIRED", "TIMER_INTERVAL", "DL_PARAM",   "THROTTLE",
		"REPLENISH", "INTERRUPT",   "IRQ_NAME",	      "LOSS_BEGIN", "LOSS_END",
	};

	return type < ST_TYPE_END ? names[type] : NULL;
}

const char *st_event_name(unsigned int id)
{
	static const unsigned char types[ST_EVENT_END - ST_EVENT_NAME] = {
		ST_NAME,  ST_PARAM,  ST_RELEASE, ST_SWITCH_TO,	 ST_SWITCH_AWAY, ST_COMPLETION,
		ST_BLOCK, ST_RESUME, ST_ACTION,	 ST_SYS_RELEASE, ST_COMPLETION,
	};

	return id >= ST_EVENT_NAME && id < ST_EVENT_END ? st_type_name(types[id - ST_EVENT_NAME]) :
							  NULL;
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

static const char *const kind_names[] = {
	[EVENT_CPU_PAIR] = "pair", [EVENT_PID_PAIR] = "pid-pair", [EVENT_LOCK_PAIR] = "lock-pair",
	[EVENT_MARKER] = "marker", [EVENT_VALUE] = "value",
};

const char *event_kind_name(enum event_kind kind)
{
	return kind_names[kind];
}

static enum event_kind event_kind_by_name(const char *name)
{
	enum event_kind kind = EVENT_VALUE;

	while (kind != EVENT_UNUSED && !same_name(name, kind_names[kind]))
		kind--;
	return kind;
}

enum stream_kind stream_kind_by_name(const char *name)
{
	enum stream_kind kind = STREAM_CPU;

	while (kind != STREAM_KINDS && !same_name(name, stream_kind_name(kind)))
		kind++;
	return kind;
}

/* Names end up in file names, queries and scripts, so they are plain words. */
static bool copy_name(char out[EVENT_NAME_SIZE], const char *name, int (*recase)(int))
{
	if (!isalpha((unsigned char)*name) || strlen(name) >= EVENT_NAME_SIZE ||
	    same_name(name, "all"))
		return false;
	for (; *name; name++) {
		if (!isalnum(fold(*name)) && fold(*name) != '_')
			return false;
		*out++ = (char)recase(fold(*name));
	}
	*out = '\0';
	return true;
}

const char *event_from_words(struct event_draft *draft, long long id,
			     const struct event_words *words)
{
	struct event *event = &draft->event;

	*event = (struct event){
		.kind = event_kind_by_name(words->kind),
		.stream = words->stream ? stream_kind_by_name(words->stream) : STREAM_CPU,
		.id = (unsigned char)id,
		.name = draft->name,
		.category = draft->category,
		.description = words->description ? words->description : "",
	};
	if (!copy_name(draft->name, words->name, toupper) ||
	    !copy_name(draft->category, words->category ? words->category : "fork", tolower))
		return "a name or category is a letter, then up to 46 letters, digits, _ and -, and is not \"all\"";
	if (event->kind == EVENT_UNUSED)
		return "the kind must be pair, pid-pair, lock-pair, value or marker";
	if (id < 1 || id >= FT_MARKED - event_is_pair(event))
		return "the id must be from 1 to 254, and so must a pair's END, which is the next";
	if (event->stream != STREAM_CPU && event->stream != STREAM_MSG)
		return "the stream must be cpu or msg";
	if (words->tasks && !same_name(words->tasks, "any") && !same_name(words->tasks, "rt"))
		return "tasks must be rt or any";
	if (strlen(event->description) >= EVENT_DESCRIPTION_SIZE)
		return "the description is longer than 127 bytes";
	event->any_task = words->tasks ?
				  same_name(words->tasks, "any") :
				  event->kind != EVENT_CPU_PAIR && event->kind != EVENT_VALUE;
	return NULL;
}

static bool is_record_of(const struct event *pair, const char *name)
{
	const char *suffix = event_is_pair(pair) ? after(name, pair->name) : NULL;

	return suffix && (same_name(suffix, "_START") || same_name(suffix, "_END"));
}

/* Options take event names, record names and categories alike. */
static bool names_clash(const struct event *a, const struct event *b)
{
	return same_name(a->name, b->name) || same_name(a->name, b->category) ||
	       is_record_of(a, b->name);
}

static bool means_the_same(const struct event *a, const struct event *b)
{
	return a->id == b->id && a->kind == b->kind && a->stream == b->stream &&
	       a->any_task == b->any_task && same_name(a->name, b->name);
}

const struct event *event_table_clash(const struct event_table *table, const struct event *event)
{
	const struct event *other = event_by_id(table, event->id);

	if (other)
		return means_the_same(other, event) ? NULL : other;
	other = event_is_pair(event) ? event_by_id(table, FT_END(event->id)) : NULL;
	if (other)
		return other;
	for (other = table->events; other != table->events + FT_EVENT_IDS; other++)
		if (other->kind != EVENT_UNUSED &&
		    (names_clash(event, other) || names_clash(other, event)))
			return other;
	return NULL;
}

int event_table_add(struct event_table *table, const struct event *event)
{
	struct event *copy = &table->events[event->id];
	char *text;

	if (copy->kind != EVENT_UNUSED)
		return 0;
	text = malloc(strlen(event->name) + strlen(event->category) + strlen(event->description) +
		      3);
	if (!text)
		return -ENOMEM;
	*copy = *event;
	copy->owns_text = true;
	copy->name = text;
	copy->category = text = stpcpy(text, event->name) + 1;
	copy->description = text = stpcpy(text, event->category) + 1;
	stpcpy(text, event->description);
	return 0;
}
