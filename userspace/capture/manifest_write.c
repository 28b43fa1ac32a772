// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/message.h"
#include "base/output.h"
#include "capture/directory.h"
#include "capture/manifest_events.h"

static json_t *stream_json(const struct stream_info *stream)
{
	json_t *json = json_pack("{so ss so so ss sb}", "name", json_text(stream->name), "kind",
				 stream_kind_name(stream->kind), "cpu",
				 stream->cpu < 0 ? json_null() : json_integer(stream->cpu),
				 "origin", json_text(stream->origin), "byte_order",
				 byte_order_name(stream->big_endian), "cleaned", stream->cleaned);
	int err = 0;

	for (size_t i = 0; i < STREAM_COUNTERS; i++)
		err |= json_object_set_new(json, stream_counters[i].name,
					   json_integer((json_int_t)stream_count_of(stream, i)));
	if (stream->dropped >= 0)
		err |= json_object_set_new(json, "dropped", json_integer(stream->dropped));
	if (stream->own_probes)
		err |= json_object_set_new(json, "own_probes", json_true());
	if (stream->original_records)
		err |= json_object_set_new(json, "original_records",
					   json_integer((json_int_t)stream->original_records));
	if (stream->loss_possible)
		err |= json_object_set_new(json, "loss_possible", json_true());
	if (err)
		json_decref(json);
	return err ? NULL : json;
}

json_t *manifest_streams_json(const struct stream_info *streams, size_t count)
{
	json_t *array = json_array();

	for (size_t i = 0; i < count; i++) {
		if (json_array_append_new(array, stream_json(&streams[i]))) {
			json_decref(array);
			return NULL;
		}
	}
	return array;
}

static json_t *rate_json(double hz)
{
	if (hz <= 0)
		return json_null();
	return hz == floor(hz) && hz < 0x1p62 ? json_integer((json_int_t)hz) : json_real(hz);
}

/* CLOCK_MONOTONIC when the clock read 0, going by the first anchor. */
static json_t *offset_json(const struct trace_clock *clock)
{
	const struct clock_anchor *anchor = &clock->anchors[0];
	long double offset;

	if (!clock->anchor_count || clock->hz <= 0)
		return json_null();
	offset = anchor->monotonic_ns - anchor->ticks * (1e9L / clock->hz);
	return fabsl(offset) < 0x1p62L ? json_integer(llroundl(offset)) : json_null();
}

static json_t *clock_json(const struct trace_clock *clock)
{
	json_t *anchors = json_array();

	for (unsigned int i = 0; i < clock->anchor_count; i++)
		json_array_append_new(anchors,
				      json_pack("{sI sI}", "ticks",
						(json_int_t)clock->anchors[i].ticks, "monotonic_ns",
						(json_int_t)clock->anchors[i].monotonic_ns));
	return json_pack("{so si sb so so}", "hz", rate_json(clock->hz), "bits", (int)clock->bits,
			 "ties_in_order", clock_allows_ties(clock), "monotonic_offset_ns",
			 offset_json(clock), "anchors", anchors);
}

/* Streams that were replayed or cleaned together may come from different machines. */
const char *manifest_byte_order(const struct manifest *manifest)
{
	for (size_t i = 1; i < manifest->stream_count; i++)
		if (manifest->streams[i].big_endian != manifest->streams[0].big_endian)
			return "mixed";
	return byte_order_name(manifest->stream_count ? manifest->streams[0].big_endian :
							FT_BIG_ENDIAN);
}

json_t *manifest_json(const struct manifest *manifest)
{
	json_t *json =
		json_pack("{si sb}", "format", MANIFEST_FORMAT, "complete", manifest->complete);
	json_t *rest = json_pack("{ss so so so so}", "byte_order", manifest_byte_order(manifest),
				 "clock", clock_json(&manifest->clock), "streams",
				 manifest_streams_json(manifest->streams, manifest->stream_count),
				 "events", manifest_events_json(manifest), "directory",
				 directory_json(manifest));
	int err =
		json_object_update_missing(json, manifest->about) || json_object_update(json, rest);

	json_decref(rest);
	if (err)
		json_decref(json);
	return err ? NULL : json;
}

static int write_text(const char *text, int dir_fd, const char *dir_path, const char *name)
{
	struct output_file file;
	int err = output_begin_at(&file, dir_fd, dir_path, name);

	if (err)
		return err;
	err = write_fully(file.fd, text, strlen(text), FILE_POSITION);
	if (!err)
		err = write_fully(file.fd, "\n", 1, FILE_POSITION);
	return output_finish(&file, err ? fail_errno(-err, "%s", file.path) : 0);
}

int manifest_write_as(const struct manifest *manifest, int dir_fd, const char *dir_path,
		      const char *name)
{
	json_t *json = manifest_json(manifest);
	char *text = json_dumps(json, MANIFEST_JSON_STYLE);
	int err = text ? write_text(text, dir_fd, dir_path, name) :
			 fail_errno(ENOMEM, "%s/%s", dir_path, name);

	free(text);
	json_decref(json);
	return err;
}

int manifest_write(const struct manifest *manifest, int dir_fd, const char *dir_path)
{
	return manifest_write_as(manifest, dir_fd, dir_path, MANIFEST_NAME);
}
