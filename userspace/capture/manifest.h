/* SPDX-License-Identifier: GPL-2.0-only */
/* manifest.json: what a capture holds, and how it was made. */
#pragma once

#include <jansson.h>
#include <limits.h>
#include <string.h>
#include <sys/param.h>

#include "core/clock.h"
#include "core/events.h"
#include "core/parts.h"
#include "core/sanitizer.h"

#define MANIFEST_NAME "manifest.json"
#define MANIFEST_FORMAT 1
#define MANIFEST_JSON_STYLE (JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15))
#define MAX_STREAMS ((size_t)STREAM_KINDS * FT_MAX_CPUS)
#define STREAM_NAME_SIZE (NAME_MAX + 1 - (sizeof(".clean") - 1))

struct stream_info {
	char name[STREAM_NAME_SIZE]; /* its files are NAME.raw and NAME.clean */
	char origin[256]; /* the device or file that it came from; may be empty */
	enum stream_kind kind;
	int cpu; /* -1 if unknown, or shared by several */
	bool big_endian;
	bool own_probes; /* preen's eBPF programs or its module wrote the records */
	bool cleaned; /* NAME.clean is whole */
	bool needs_recount; /* NAME.clean is whole, but `cleaned` is off for want of a counter */
	bool counted; /* the counters of the cleaning rules are known, and final */
	struct sanitizer_counters counters;
	uint64_t latencies_not_found; /* rejected ones that a scan for samples missed in the raw
					 file */
	uint64_t original_records; /* the recorder's count, if the raw file has fewer; else 0 */
	/*
	 * A reader finds these two in the file. No manifest stores them, and the input owns them.
	 */
	struct stream_parts parts;
	uint64_t *unknown_ids; /* how many records have each id that the event table lacks */
	int64_t dropped; /* the kernel's count of records that it had no room for; -1 if unknown */
	bool loss_possible; /* `dropped` is unknown, and there is reason to think that it is not 0
			     */
};

struct manifest {
	bool complete;
	struct trace_clock clock;
	struct event_table events;
	struct event_set available; /* what the source could give */
	struct event_set recorded;
	char *missing[FT_EVENT_IDS]; /* why an event is not available, where that is known */
	struct stream_info *streams; /* manifest_free() frees it */
	size_t stream_count;
	/* Every other key (source, io, host, kernel, command...), kept as it is; never NULL. */
	json_t *about;
};

/* No streams, an unknown clock and the built-in events. */
int manifest_init(struct manifest *manifest);
void manifest_free(struct manifest *manifest);

/* For a manifest that had no rate: what it calls cleaned was cleaned without rule 3. */
void manifest_learn_rate(struct manifest *manifest, double hz);

/*
 * Switches and probes that the kernel kept from eBPF, as far as they can have hidden something that
 * was to be recorded. They have no record, and left no gap.
 */
uint64_t manifest_unseen_events(const struct manifest *manifest);

/* What preen's probes took for each record, in ns; 0 if that is unknown. */
double manifest_probe_cost(const struct manifest *manifest);
void manifest_set_probe_cost(struct manifest *manifest, double ns);

/* Whether this top-level @key is the string @value. */
bool manifest_says(const struct manifest *manifest, const char *key, const char *value);

bool manifest_has_overheads(const struct manifest *manifest);
/* Tells the user if there are overheads, and no rate for them. */
void manifest_note_unknown_rate(const struct manifest *manifest);

/* Keeps a copy of @reason, which may be NULL. */
int manifest_set_missing(struct manifest *manifest, unsigned int id, const char *reason);

/*
 * These report their failures. The readers initialise the manifest, and leave nothing to free
 * if they fail. The writer replaces the old file by rename.
 */
int manifest_parse(struct manifest *manifest, const char *text, size_t size, const char *path);
int manifest_read_file(struct manifest *manifest, int fd, const char *path);
int manifest_read_as(struct manifest *manifest, int dir_fd, const char *dir_path, const char *name);
int manifest_read(struct manifest *manifest, int dir_fd, const char *dir_path);
int manifest_write(const struct manifest *manifest, int dir_fd, const char *dir_path);
int manifest_write_as(const struct manifest *manifest, int dir_fd, const char *dir_path,
		      const char *name);

/*
 * As manifest_read_file(), but keeps only the stream called @stream_name, if there is one. Calls in
 * a row for one file parse it once. Only the main thread may call this.
 */
int manifest_read_part(struct manifest *part, int fd, const char *path, const char *stream_name);

/* That of the streams: "little", "big" or "mixed". */
const char *manifest_byte_order(const struct manifest *manifest);

/* What manifest_write() writes; NULL if memory is short. */
json_t *manifest_json(const struct manifest *manifest);

/* The "streams" array, which `clean --json` prints too. */
json_t *manifest_streams_json(const struct stream_info *streams, size_t count);

/* A JSON string for any bytes: paths and arguments need not be UTF-8. */
json_t *json_text(const char *bytes);

/* Native byte order, nothing counted, and no CPU. */
void stream_info_init(struct stream_info *stream, enum stream_kind kind);

/* Names a stream after its file (dir/X.bin gives X), unlike each of the @count @others. */
void stream_name_after(struct stream_info *stream, const char *path,
		       const struct stream_info *others, size_t count);

/* The same, but as X if @copy is 1, and otherwise as and so on. */
void stream_name_copy(struct stream_info *stream, const char *path, unsigned int copy);

/* Its .clean file and the counters of the rules no longer hold. */
void stream_forget_cleaning(struct stream_info *stream);

const struct stream_info *stream_by_name(const struct stream_info *streams, size_t count,
					 const char *name);

/* The sanitizer's counters by name, "records" first. */
#define STREAM_COUNTERS (sizeof(struct sanitizer_counters) / sizeof(uint64_t))

extern const struct stream_counter {
	const char *name;
	size_t offset;
} stream_counters[STREAM_COUNTERS];

static inline uint64_t stream_count_of(const struct stream_info *stream, size_t counter)
{
	uint64_t count;

	memcpy(&count, (const char *)&stream->counters + stream_counters[counter].offset,
	       sizeof(count));
	return count;
}

static inline const char *byte_order_name(bool big_endian)
{
	return big_endian ? "big" : "little";
}

/* The records whose times were wrong, which leaves out those that never had one. */
static inline uint64_t stream_rejected(const struct stream_info *stream)
{
	const struct sanitizer_counters *counters = &stream->counters;

	return counters->non_monotonic - MIN(counters->unstamped, counters->non_monotonic) +
	       counters->implausible;
}

/* The latencies that rule 3 keeps out of the samples. Those of preen's own probes are true. */
static inline uint64_t stream_latencies_left_out(const struct stream_info *stream)
{
	return stream->own_probes ? stream->latencies_not_found : stream->counters.implausible;
}

/* Every record known to be missing, also from the very end where the source counts drops. */
static inline uint64_t stream_loss(const struct stream_info *stream)
{
	uint64_t dropped = stream->dropped > 0 ? (uint64_t)stream->dropped : 0;

	return dropped > stream->counters.lost ? dropped : stream->counters.lost;
}
