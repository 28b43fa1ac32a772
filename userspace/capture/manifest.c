// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "base/common.h"
#include "base/message.h"
#include "base/text.h"
#include "capture/manifest.h"

const struct stream_counter stream_counters[STREAM_COUNTERS] = {
#define COUNTER(name)                                            \
	{                                                        \
#name, offsetof(struct sanitizer_counters, name) \
	}
	COUNTER(records),	COUNTER(lost),		COUNTER(holes),	      COUNTER(reordered),
	COUNTER(non_monotonic), COUNTER(blocked_moves), COUNTER(implausible), COUNTER(unstamped),
#undef COUNTER
};

int manifest_init(struct manifest *manifest)
{
	memset(manifest, 0, sizeof(*manifest));
	manifest->clock.bits = FT_TIME_BITS;
	event_table_init(&manifest->events);
	manifest->about = json_object();
	return manifest->about ? 0 : fail_errno(ENOMEM, "the manifest");
}

void manifest_free(struct manifest *manifest)
{
	for (int id = 0; id < FT_EVENT_IDS; id++)
		manifest_set_missing(manifest, id, NULL);
	event_table_free(&manifest->events);
	json_decref(manifest->about);
	free(manifest->streams);
	manifest->about = NULL;
	manifest->streams = NULL;
	manifest->stream_count = 0;
}

int manifest_set_missing(struct manifest *manifest, unsigned int id, const char *reason)
{
	free(manifest->missing[id]);
	manifest->missing[id] = reason ? strdup(reason) : NULL;
	return reason && !manifest->missing[id] ? -ENOMEM : 0;
}

json_t *json_text(const char *bytes)
{
	size_t length = strlen(bytes);
	char *text = malloc(TEXT_ESCAPED_SIZE(length));
	json_t *string = text ? json_stringn(text, text_valid(text, bytes, length)) : NULL;

	free(text);
	return string;
}

void stream_info_init(struct stream_info *stream, enum stream_kind kind)
{
	*stream = (struct stream_info){
		.kind = kind,
		.cpu = -1,
		.big_endian = FT_BIG_ENDIAN,
		.dropped = -1,
	};
}

void stream_forget_cleaning(struct stream_info *stream)
{
	stream->cleaned = stream->counted = false;
	stream->counters = (struct sanitizer_counters){ .records = stream->counters.records };
}

void manifest_learn_rate(struct manifest *manifest, double hz)
{
	manifest->clock.hz = hz;
	for (size_t i = 0; i < manifest->stream_count; i++)
		stream_forget_cleaning(&manifest->streams[i]);
}

/* A program is skipped inside another, and the scheduler never runs there. */
static bool skipping_can_hide_samples(const struct manifest *manifest)
{
	for (unsigned int id = 0; id < FT_EVENT_IDS; id++)
		if (id != FT_SCHED && manifest->recorded.has[id])
			return manifest_has_overheads(manifest);
	return false;
}

void manifest_set_probe_cost(struct manifest *manifest, double ns)
{
	if (ns >= 0.5 && ns < NS_PER_S)
		json_object_set_new(manifest->about, "probe_cost_ns", json_integer(llround(ns)));
}

double manifest_probe_cost(const struct manifest *manifest)
{
	return fmax(json_number_value(json_object_get(manifest->about, "probe_cost_ns")), 0);
}

uint64_t manifest_unseen_events(const struct manifest *manifest)
{
	uint64_t switches = json_integer_value(json_object_get(manifest->about, "unseen_switches"));
	uint64_t probes = json_integer_value(json_object_get(manifest->about, "skipped_probes"));

	return switches + (probes && skipping_can_hide_samples(manifest) ? probes : 0);
}

bool manifest_says(const struct manifest *manifest, const char *key, const char *value)
{
	return !strcmp(json_string_value(json_object_get(manifest->about, key)) ?: "", value);
}

bool manifest_has_overheads(const struct manifest *manifest)
{
	for (size_t i = 0; i < manifest->stream_count; i++)
		if (manifest->streams[i].kind != STREAM_SCHED)
			return true;
	return false;
}

void manifest_note_unknown_rate(const struct manifest *manifest)
{
	if (manifest_has_overheads(manifest) && !manifest->clock.hz)
		note("the clock's rate is unknown, so rule 3 is skipped and times stay in cycles; give it with --clock-rate");
}

const struct stream_info *stream_by_name(const struct stream_info *streams, size_t count,
					 const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (!strcmp(streams[i].name, name))
			return &streams[i];
	return NULL;
}

static size_t stem_length(const char *name)
{
	static const char *const endings[] = { ".bin", ".raw", ".clean" };
	const char *dot = strrchr(name, '.');

	for (size_t i = 0; dot && dot != name && i < ARRAY_SIZE(endings); i++)
		if (!strcasecmp(dot, endings[i]))
			return dot - name;
	return strlen(name);
}

void stream_name_copy(struct stream_info *stream, const char *path, unsigned int copy)
{
	const char *name = strcmp(path, "-") ? basename(path) : "stdin";
	char stem[TEXT_ESCAPED_SIZE(NAME_MAX)], suffix[sizeof("-4294967295")] = "";
	/* The manifest holds the name, and JSON holds only UTF-8. */
	size_t length = text_printable(stem, name, MIN(stem_length(name), NAME_MAX));

	if (copy > 1)
		snprintf(suffix, sizeof(suffix), "-%u", copy);
	length = MIN(length, STREAM_NAME_SIZE - (copy > 1 ? sizeof(suffix) : 1));
	while ((stem[length] & 0xc0) == 0x80)
		length--;
	memcpy(mempcpy(stream->name, stem, length), suffix, strlen(suffix) + 1);
}

void stream_name_after(struct stream_info *stream, const char *path,
		       const struct stream_info *others, size_t count)
{
	unsigned int copy = 1;

	stream_name_copy(stream, path, copy);
	/* Earlier copies stand in the order of their numbers, so one pass gets past them all. */
	while (stream_by_name(others, count, stream->name))
		for (size_t i = 0; i < count; i++)
			if (!strcmp(others[i].name, stream->name))
				stream_name_copy(stream, path, ++copy);
}
