// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "capture/manifest_events.h"

int manifest_reject(json_error_t *error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(error->text, sizeof(error->text), format, args);
	va_end(args);
	return -EINVAL;
}

static json_t *event_json(const struct manifest *manifest, const struct event *event)
{
	const char *missing = manifest->missing[event->id];
	json_t *json = json_pack(
		"{ss si ss ss ss ss so sb sb}", "name", event->name, "id", event->id, "kind",
		event_kind_name(event->kind), "stream", stream_kind_name(event->stream), "tasks",
		event->any_task ? "any" : "rt", "category", event->category, "description",
		json_text(event->description), "available", manifest->available.has[event->id],
		"recorded", manifest->recorded.has[event->id]);

	if (missing)
		json_object_set_new(json, "reason", json_text(missing));
	return json;
}

json_t *manifest_events_json(const struct manifest *manifest)
{
	json_t *array = json_array();

	for (int id = 0; id < FT_EVENT_IDS; id++) {
		const struct event *event = &manifest->events.events[id];

		if (event->kind != EVENT_UNUSED &&
		    json_array_append_new(array, event_json(manifest, event))) {
			json_decref(array);
			return NULL;
		}
	}
	return array;
}

static int parse_event(struct manifest *manifest, json_t *json, json_error_t *error)
{
	struct event_words words = { 0 };
	const char *reason = NULL, *fault;
	int available = false, recorded = false;
	const struct event *other;
	struct event_draft draft;
	json_int_t id;

	if (json_unpack_ex(json, error, 0, "{ss sI ss s?s s?s s?s s?s s?b s?b s?s}", "name",
			   &words.name, "id", &id, "kind", &words.kind, "stream", &words.stream,
			   "tasks", &words.tasks, "category", &words.category, "description",
			   &words.description, "available", &available, "recorded", &recorded,
			   "reason", &reason))
		return -EINVAL;
	fault = event_from_words(&draft, id, &words);
	if (fault)
		return manifest_reject(error, "event %lld: %s", (long long)id, fault);
	other = event_table_clash(&manifest->events, &draft.event);
	if (other)
		return manifest_reject(error, "event %s clashes with %s", draft.name, other->name);
	manifest->available.has[id] = available;
	manifest->recorded.has[id] = recorded;
	if (event_table_add(&manifest->events, &draft.event) ||
	    manifest_set_missing(manifest, id, reason))
		return manifest_reject(error, "%s", strerror(ENOMEM));
	return 0;
}

int manifest_events_parse(struct manifest *manifest, json_t *events, json_error_t *error)
{
	size_t index;
	json_t *event;

	if (!json_is_array(events))
		return manifest_reject(error, "\"events\" is not an array");
	event_table_free(&manifest->events);
	json_array_foreach(events, index, event)
		if (parse_event(manifest, event, error))
			return -EINVAL;
	return 0;
}
