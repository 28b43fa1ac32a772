// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/common.h"
#include "base/files.h"
#include "base/message.h"
#include "base/text.h"
#include "capture/manifest_events.h"

/* Room for every stream, and for the longest command line that Linux runs by default. */
#define MAX_MANIFEST_SIZE (8 * MIB)

static int parse_anchors(struct trace_clock *clock, json_t *anchors, json_error_t *error)
{
	size_t index;
	json_t *anchor;

	if (!json_is_array(anchors) || json_array_size(anchors) > ARRAY_SIZE(clock->anchors))
		return manifest_reject(error, "\"anchors\" is not an array of at most two");
	json_array_foreach(anchors, index, anchor) {
		json_int_t ticks, ns;

		if (json_unpack_ex(anchor, error, 0, "{sI sI}", "ticks", &ticks, "monotonic_ns",
				   &ns))
			return -EINVAL;
		if (ns < 0)
			return manifest_reject(error, "an anchor's time is negative");
		clock->anchors[clock->anchor_count++] = (struct clock_anchor){ ticks, ns };
	}
	return 0;
}

static int parse_clock(struct trace_clock *clock, json_t *json, json_error_t *error)
{
	json_t *hz, *anchors = NULL;
	json_int_t bits = FT_TIME_BITS;

	if (json_unpack_ex(json, error, 0, "{so s?I s?o}", "hz", &hz, "bits", &bits, "anchors",
			   &anchors))
		return -EINVAL;
	clock->hz = json_number_value(hz);
	if (!json_is_null(hz) && !(clock->hz >= 1 && clock->hz <= 0x1p62))
		return manifest_reject(error, "\"hz\" is neither null nor a clock rate");
	if (bits < 1 || bits > FT_TIME_BITS)
		return manifest_reject(error, "\"bits\" is not between 1 and %d", FT_TIME_BITS);
	clock->bits = bits;
	return anchors ? parse_anchors(clock, anchors, error) : 0;
}

/* With an ending added, such a name is a file in the directory itself. */
static bool is_stream_name(const char *name)
{
	char printable[TEXT_ESCAPED_SIZE(STREAM_NAME_SIZE)];
	size_t length = strlen(name);

	return length && length < STREAM_NAME_SIZE && !strchr(name, '/') &&
	       text_printable(printable, name, length) == length;
}

/* Leaves @count alone if the key is missing or null. */
static int parse_count_key(json_t *json, const char *key, int64_t max, int64_t *count,
			   json_error_t *error)
{
	json_t *value = json_object_get(json, key);

	if (!value || json_is_null(value))
		return 0;
	*count = json_integer_value(value);
	if (!json_is_integer(value) || *count < 0 || *count > max)
		return manifest_reject(error, "a stream's \"%s\" is not a whole number in range",
				       key);
	return 0;
}

static int parse_counts(struct stream_info *stream, json_t *json, json_error_t *error)
{
	int64_t cpu = -1, original = 0;

	for (size_t i = 0; i < STREAM_COUNTERS; i++) {
		int64_t count = 0;

		if (parse_count_key(json, stream_counters[i].name, INT64_MAX, &count, error))
			return -EINVAL;
		memcpy((char *)&stream->counters + stream_counters[i].offset, &count,
		       sizeof(count));
	}
	if (parse_count_key(json, "cpu", FT_MAX_CPUS - 1, &cpu, error) ||
	    parse_count_key(json, "original_records", INT64_MAX, &original, error))
		return -EINVAL;
	stream->cpu = (int)cpu;
	stream->original_records = original;
	return parse_count_key(json, "dropped", INT64_MAX, &stream->dropped, error);
}

static int parse_stream(struct stream_info *stream, json_t *json, json_error_t *error)
{
	const char *name, *kind, *order, *origin = "";
	int cleaned = false, loss_possible = false;

	if (json_unpack_ex(json, error, 0, "{ss ss ss s?s s?b s?b}", "name", &name, "kind", &kind,
			   "byte_order", &order, "origin", &origin, "cleaned", &cleaned,
			   "loss_possible", &loss_possible))
		return -EINVAL;
	if (!is_stream_name(name))
		return manifest_reject(error, "the stream name \"%s\" is not a plain file name",
				       name);
	stream_info_init(stream, stream_kind_by_name(kind));
	if (stream->kind == STREAM_KINDS)
		return manifest_reject(error, "stream %s has the unknown kind \"%s\"", name, kind);
	stream->big_endian = !strcmp(order, byte_order_name(true));
	if (strcmp(order, byte_order_name(stream->big_endian)) != 0)
		return manifest_reject(error, "stream %s has the byte order \"%s\"", name, order);
	snprintf(stream->name, sizeof(stream->name), "%s", name);
	snprintf(stream->origin, sizeof(stream->origin), "%s", origin);
	stream->cleaned = cleaned;
	stream->counted = cleaned && stream->kind != STREAM_SCHED;
	stream->loss_possible = loss_possible;
	stream->own_probes = json_is_true(json_object_get(json, "own_probes"));
	return parse_counts(stream, json, error);
}

static int parse_streams(struct manifest *manifest, json_t *streams, json_error_t *error)
{
	size_t index;
	json_t *json;

	if (!json_is_array(streams) || json_array_size(streams) > MAX_STREAMS)
		return manifest_reject(error, "\"streams\" is not an array of at most %zu",
				       MAX_STREAMS);
	manifest->streams = calloc(json_array_size(streams) + 1, sizeof(*manifest->streams));
	if (!manifest->streams)
		return manifest_reject(error, "%s", strerror(ENOMEM));
	json_array_foreach(streams, index, json) {
		struct stream_info *stream = &manifest->streams[index];

		if (parse_stream(stream, json, error))
			return -EINVAL;
		if (stream_by_name(manifest->streams, index, stream->name))
			return manifest_reject(error, "two streams are named %s", stream->name);
		manifest->stream_count++;
	}
	return 0;
}

/* Release 0.1.0 did not count unstamped STARTs. Where it may have met some, readers count again. */
static void distrust_old_counters(struct manifest *manifest, json_t *streams)
{
	for (size_t i = 0; i < manifest->stream_count; i++)
		if (manifest->recorded.has[FT_SYSCALL_IN] &&
		    manifest->streams[i].counters.non_monotonic &&
		    !json_object_get(json_array_get(streams, i), "unstamped")) {
			manifest->streams[i].needs_recount = manifest->streams[i].cleaned;
			stream_forget_cleaning(&manifest->streams[i]);
		}
}

/* Release 0.1.0 did not say this of each stream. */
static void infer_own_probes(struct manifest *manifest)
{
	for (size_t i = 0; i < manifest->stream_count; i++)
		manifest->streams[i].own_probes |= manifest_says(manifest, "source", "bpf") ||
						   manifest_says(manifest, "probe", "module");
}

static int parse_root(struct manifest *manifest, json_t *root, json_error_t *error)
{
	static const char *const own_keys[] = { "format",  "complete", "byte_order", "clock",
						"streams", "events",   "directory" };
	json_t *clock, *streams, *events;
	int complete;

	if (json_integer_value(json_object_get(root, "format")) != MANIFEST_FORMAT)
		return manifest_reject(error, "\"format\" is missing or not a format number");
	if (json_unpack_ex(root, error, 0, "{sb so so so}", "complete", &complete, "clock", &clock,
			   "streams", &streams, "events", &events) ||
	    parse_clock(&manifest->clock, clock, error) ||
	    parse_streams(manifest, streams, error) ||
	    manifest_events_parse(manifest, events, error))
		return -EINVAL;
	distrust_old_counters(manifest, streams);
	manifest->complete = complete;
	for (size_t i = 0; i < ARRAY_SIZE(own_keys); i++)
		json_object_del(root, own_keys[i]);
	json_decref(manifest->about);
	manifest->about = json_incref(root);
	infer_own_probes(manifest);
	return 0;
}

static int report_damage(const char *path, const json_error_t *error)
{
	char cause[TEXT_ESCAPED_SIZE(sizeof(error->text))];

	text_printable(cause, error->text, strlen(error->text));
	return fail(EINVAL, "%s is damaged: %s. The raw files can still be read by name", path,
		    cause);
}

int manifest_parse(struct manifest *manifest, const char *text, size_t size, const char *path)
{
	size_t mark = text_mark_length(text, size);
	json_error_t error, syntax;
	json_t *root = json_loadb(text + mark, size - mark, JSON_REJECT_DUPLICATES, &syntax);
	json_int_t format = json_integer_value(json_object_get(root, "format"));
	int err = manifest_init(manifest);

	if (!root)
		manifest_reject(&error, "line %d: %s", syntax.line, syntax.text);
	if (!err && format > MANIFEST_FORMAT)
		err = fail(
			ENOTSUP,
			"%s has format %lld, which needs a newer preen than this one (format %d). The raw files can still be read by name",
			path, (long long)format, MANIFEST_FORMAT);
	else if (!err && (!root || parse_root(manifest, root, &error)))
		err = report_damage(path, &error);
	json_decref(root);
	if (err)
		manifest_free(manifest);
	return err;
}

int manifest_read_file(struct manifest *manifest, int fd, const char *path)
{
	struct stat status;
	ssize_t size;
	char *text;
	int err;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode) ||
	    status.st_size > (off_t)MAX_MANIFEST_SIZE)
		return fail(EINVAL, "%s is not a regular file of at most %zu MiB", path,
			    MAX_MANIFEST_SIZE / MIB);
	text = malloc(status.st_size + 1);
	size = text ? read_fully(fd, text, status.st_size, 0) : -ENOMEM;
	err = size < 0 ? fail_errno((int)-size, "%s", path) :
			 manifest_parse(manifest, text, size, path);
	free(text);
	return err;
}

int manifest_read_as(struct manifest *manifest, int dir_fd, const char *dir_path, const char *name)
{
	int fd = openat(dir_fd, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC), err = errno;
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", dir_path, name);
	if (fd < 0)
		return fail_errno(err, "%s", path);
	err = manifest_read_file(manifest, fd, path);
	close(fd);
	return err;
}

int manifest_read(struct manifest *manifest, int dir_fd, const char *dir_path)
{
	return manifest_read_as(manifest, dir_fd, dir_path, MANIFEST_NAME);
}
