/* SPDX-License-Identifier: GPL-2.0-only */
/* manifest.json: what a capture holds, and how it was made. */
#ifndef PREEN_CAPTURE_MANIFEST_H
#define PREEN_CAPTURE_MANIFEST_H

#include <jansson.h>
#include <limits.h>

#include "core/clock.h"
#include "core/events.h"
#include "core/sanitizer.h"

#define MANIFEST_NAME "manifest.json"
#define MANIFEST_FORMAT 1
#define MAX_STREAMS ((size_t)STREAM_KINDS * FT_MAX_CPUS)
#define STREAM_NAME_SIZE (NAME_MAX + 1 - (sizeof(".clean") - 1))

struct stream_info {
	char name[STREAM_NAME_SIZE]; /* its files are NAME.raw and NAME.clean */
	char origin[256]; /* the device or file that it came from; may be empty */
	enum stream_kind kind;
	int cpu; /* -1 if unknown, or shared by several */
	bool big_endian;
	bool cleaned; /* NAME.clean is whole, and all counters are final */
	struct sanitizer_counters counters;
	int64_t dropped; /* -1 unless the source counts its own drops */
};

struct manifest {
	bool complete;
	struct trace_clock clock;
	struct event_table events;
	struct event_set available; /* what the source could give */
	struct event_set recorded;
	struct stream_info *streams;
	size_t stream_count;
	/* Every other key (source, io, host, kernel, command...), kept as it is; never NULL. */
	json_t *about;
};

/* No streams, an unknown clock and the built-in events. */
int manifest_init(struct manifest *manifest);
void manifest_free(struct manifest *manifest);

/* These report their failures. The writer replaces the old file by rename. */
int manifest_read(struct manifest *manifest, int dir_fd, const char *dir_path);
int manifest_write(const struct manifest *manifest, int dir_fd, const char *dir_path);

/* The "streams" array, which `clean --json` prints too. */
json_t *manifest_streams_json(const struct stream_info *streams, size_t count);

/* A JSON string for any bytes: paths and arguments need not be UTF-8. */
json_t *json_text(const char *bytes);

/* Native byte order, nothing counted, and no CPU. */
void stream_info_init(struct stream_info *stream, enum stream_kind kind);

/* Names a stream after its file (dir/X.bin gives X), unlike each of the @count @others. */
void stream_name_after(struct stream_info *stream, const char *path,
		       const struct stream_info *others, size_t count);

/* Every record known to be missing, also from the very end where the source counts drops. */
static inline uint64_t stream_loss(const struct stream_info *stream)
{
	uint64_t dropped = stream->dropped > 0 ? (uint64_t)stream->dropped : 0;

	return dropped > stream->counters.lost ? dropped : stream->counters.lost;
}

#endif
