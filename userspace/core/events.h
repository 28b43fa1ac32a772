/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The event table at run time: the built-in events and a fork's. No two share an id or a name, and
 * every name is a plain word.
 */
#pragma once

#include <stdbool.h>

#include <preen/events.h>

#include "core/stream.h"

enum event_kind {
	EVENT_UNUSED,
	EVENT_CPU_PAIR,
	EVENT_PID_PAIR,
	EVENT_LOCK_PAIR, /* matched by pid, and may suspend */
	EVENT_MARKER,
	EVENT_VALUE, /* the time field holds a duration in ns */
};

#define EVENT_NAME_SIZE 48
#define EVENT_DESCRIPTION_SIZE 128

struct event {
	enum event_kind kind;
	enum stream_kind stream;
	unsigned char id; /* a pair's START */
	bool any_task; /* its samples count without a real-time task */
	bool owns_text; /* its three strings are one allocation, which the table frees */
	const char *name, *category, *description;
};

/* Indexed by id; the slot of a pair's END is EVENT_UNUSED. */
struct event_table {
	struct event events[FT_EVENT_IDS];
};

/* Indexed like the table: a pair is present under its START alone. */
struct event_set {
	bool has[FT_EVENT_IDS];
};

static inline bool event_is_pair(const struct event *event)
{
	return event->kind == EVENT_CPU_PAIR || event->kind == EVENT_PID_PAIR ||
	       event->kind == EVENT_LOCK_PAIR;
}

void event_table_init(struct event_table *table);
/* Leaves it with no events. A table with only the built-in ones need not be freed. */
void event_table_free(struct event_table *table);
/* A table owns its text, so it moves instead of being copied. */
void event_table_swap(struct event_table *a, struct event_table *b);

/* An event as a table file or a manifest spells it. All but the name and the kind may be NULL. */
struct event_words {
	const char *name, *kind, *stream, *tasks, *category, *description;
};

/* An event that is not yet in a table. */
struct event_draft {
	struct event event;
	char name[EVENT_NAME_SIZE], category[EVENT_NAME_SIZE];
};

/* Returns NULL, or what is wrong with the words, which must last as long as the draft. */
const char *event_from_words(struct event_draft *draft, long long id,
			     const struct event_words *words);

/* The event whose id, name or category is in the way, if any. A repeat is no clash. */
const struct event *event_table_clash(const struct event_table *table, const struct event *event);

/* Copies an event that does not clash. Returns 0 or -ENOMEM. */
int event_table_add(struct event_table *table, const struct event *event);

const char *event_kind_name(enum event_kind kind);

/* STREAM_KINDS if there is none. */
enum stream_kind stream_kind_by_name(const char *name);

/* The event that a record with @id belongs to, be it START or END; NULL if there is none. */
const struct event *event_by_id(const struct event_table *table, unsigned int id);

/* Names match in any letter case, and with - for _. */
const struct event *event_by_name(const struct event_table *table, const char *name);

#define EVENT_RECORD_NAME_SIZE (EVENT_NAME_SIZE + sizeof("_START"))

/* The full name of a record with @id: CXS_START, TIMER_LATENCY, MARKED, or else EVENT_116. */
const char *event_record_name(const struct event_table *table, unsigned int id,
			      char name[EVENT_RECORD_NAME_SIZE]);

/* Of a sched_trace record's type, and of an id that enables some; NULL for other numbers. */
const char *st_type_name(unsigned int type);
const char *st_event_name(unsigned int id);

/* The id for a record's full name (CXS_START, TIMER_LATENCY), or -ENOENT. */
int event_record_id(const struct event_table *table, const char *name);

/* Adds the event or the set (a category, or "all") called @name; -ENOENT if there is none. */
int event_set_add(struct event_set *set, const struct event_table *table, const char *name);
