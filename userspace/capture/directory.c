// SPDX-License-Identifier: GPL-2.0-only
#include "capture/directory.h"
#include "core/pairing.h"

/* The same on every machine and in every release. An event has one for each core. */
static int counter_uid(const struct event *event, int core)
{
	return event->id * FT_MAX_CPUS + core;
}

static int last_core(const struct manifest *manifest)
{
	int last = manifest->stream_count ? 0 : FT_MAX_CPUS - 1;

	for (size_t i = 0; i < manifest->stream_count; i++) {
		int cpu = manifest->streams[i].cpu;

		last = MAX(last, cpu < 0 ? FT_MAX_CPUS - 1 : cpu);
	}
	return last;
}

/* A device that all cores share, or a bare file, does not say which they are. */
static json_t *device_json(const struct stream_info *stream)
{
	return json_pack("{so ss so so}", "name", json_text(stream->name), "kind",
			 stream_kind_name(stream->kind), "cores",
			 stream->cpu < 0 ? json_null() : json_pack("[i]", stream->cpu), "path",
			 *stream->origin ? json_text(stream->origin) : json_null());
}

/* LITMUS^RT enables any id, compiled in or not, and a bare file has no source to ask. */
static json_t *availability(const struct manifest *manifest, const struct event *event)
{
	const char *probe = json_string_value(json_object_get(manifest->about, "probe"));

	if (manifest->missing[event->id])
		return json_false();
	return manifest->available.has[event->id] && !(probe && !strcmp(probe, "litmus")) ?
		       json_true() :
		       json_null();
}

static json_t *counter_json(const struct manifest *manifest, const struct event *event)
{
	double hz = duration_hz(event, &manifest->clock);
	const char *reason = manifest->missing[event->id];

	return json_pack("{ss si si si ss ss so ss so so so}", "name", event->name, "event",
			 event->id, "uid", counter_uid(event, 0), "last_uid",
			 counter_uid(event, last_core(manifest)), "class",
			 event->kind == EVENT_VALUE ? "value" : "pair", "unit",
			 hz == 1e9 ? "ns" : "cycles", "multiplier",
			 hz > 0 ? json_real(1e9 / hz) : json_null(), "stream",
			 stream_kind_name(event->stream), "description",
			 json_text(event->description), "available", availability(manifest, event),
			 "reason", reason ? json_text(reason) : json_null());
}

/* The array under @key in the member of @groups that is called @name, which it adds if need be. */
static json_t *members_of(json_t *groups, const char *name, const char *key)
{
	size_t index;
	json_t *group;

	json_array_foreach(groups, index, group)
		if (!strcmp(json_string_value(json_object_get(group, "name")), name))
			return json_object_get(group, key);
	group = json_pack("{ss s[]}", "name", name, key);
	return json_array_append_new(groups, group) ? NULL : json_object_get(group, key);
}

json_t *directory_json(const struct manifest *manifest)
{
	json_t *devices = json_array(), *sets = json_array(), *categories = json_array();
	json_t *source = json_object_get(manifest->about, "source");
	json_t *json = json_pack("{sO so so so}", "source", source ? source : json_null(),
				 "devices", devices, "sets", sets, "categories", categories);
	int err = !json;

	for (size_t i = 0; i < manifest->stream_count && !err; i++)
		err = json_array_append_new(devices, device_json(&manifest->streams[i]));
	for (int id = 0; id < FT_EVENT_IDS && !err; id++) {
		const struct event *event = &manifest->events.events[id];

		if (event->kind == EVENT_UNUSED)
			continue;
		err = json_array_append_new(members_of(sets, "all", "events"),
					    json_string(event->name)) ||
		      json_array_append_new(members_of(sets, event->category, "events"),
					    json_string(event->name));
		/* A marker measures nothing by itself. */
		if (!err && event->kind != EVENT_MARKER)
			err = json_array_append_new(
				members_of(categories, event->category, "counters"),
				counter_json(manifest, event));
	}
	if (err)
		json_decref(json);
	return err ? NULL : json;
}
