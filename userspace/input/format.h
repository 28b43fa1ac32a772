/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A format is a kind of file that preen reads: one file in formats/, and one row of input_formats.
 * Nothing outside that file asks which format an input has. It asks what the format can give:
 * records, samples, messages or log entries. What a format cannot give is NULL here.
 */
#pragma once

#include "base/common.h"
#include "base/parallel.h"
#include "capture/manifest.h"
#include "core/pairing.h"

struct input;

/* The time of something that has none. It sorts before every time. */
#define NO_TIME INT64_MIN

/* Some bytes of a file. */
struct look {
	const unsigned char *data;
	size_t size;
	bool is_text;
	bool may_be_cut; /* it is worth the time to look for stray bytes between records */
	bool is_named; /* the file's name matches the format's file_names */
};

/*
 * The strongest fit decides what a file is. Records fit by the share of them that make sense, from
 * 0 to 1. Other evidence ranks around that as follows, beside the signs of files that are no trace.
 */
#define FIT_NAME 0.88
#define FIT_SHORT_SIGNATURE 0.89 /* a timestamp can begin like one */
#define FIT_VALUES 2
#define FIT_ANY_TEXT 3
#define FIT_NAMED_TEXT 4
#define FIT_HEADER 5
#define FIT_LONG_SIGNATURE 6 /* an archive of traces is mostly records */
#define FIT_NAMED_VALUES 7

struct fit {
	double strength;
	bool big_endian;
};

struct sample_options {
	bool all_tasks; /* --tasks all */
	bool tasks_given; /* there was a --tasks */
	bool keep_interrupted;
	bool by_task; /* --by task: scans will be asked whose each sample is */
	const char *events; /* --events: names and sets, with commas between; NULL for all */
};

/* What one scan for samples reads: an overhead stream, or a whole input that has no streams. */
struct sample_source {
	struct input *input;
	struct stream_info *stream; /* NULL for a whole input */
	const struct sample_options *options;
	double weight; /* its part of all the work, from 0 to 1; 0 if it is short in any case */
	/* Instead it reads WAKEUP and RESPONSE from the schedule of the input's run. */
	bool of_jobs;
};

/* How many of so many @cores fall to it. */
static inline size_t source_cores(const struct sample_source *source, size_t cores)
{
	return MAX((size_t)(source->weight * (double)cores + 0.49), 1);
}

static inline bool source_has_spare_core(const struct sample_source *source)
{
	return source_cores(source, parallel_cores()) > 1;
}

/* A sample's event is an index among the kinds of its input. */
#define MAX_SAMPLE_KINDS 65536

struct sample_kind {
	const char *name; /* NULL if there is no such event */
	double hz; /* of durations; 0 if unknown */
	unsigned int order; /* in tables: the event's id, or FT_EVENT_IDS if it has none */
	bool is_value;
	bool is_ipi;
	bool has_pid;
	bool wanted; /* by --events; a format leaves this alone */
};

/* A latency has a pid only if its timer is known to have woken that task. */
static inline bool sample_has_pid(const struct sample_kind *kind, uint16_t pid)
{
	return kind->has_pid || (kind->is_value && pid);
}

struct sample_visitor {
	sample_sink *visit; /* gets every verdict, and kinds that are not wanted too */
	void (*restart)(void *context); /* optional, as for stream_scan() */
	bool placed; /* the time of a kept sample is then on the run's timeline */
	/* Optional: during a visit, a stream's scan points this at the samples' times on it. */
	const int64_t **places;
	/* With --by task: says whose the next samples are. A format leaves this alone. */
	int (*enter_task)(void *context, uint32_t task);
	/* Optional: what a format may give to pairing_count_into(). */
	struct duration_counters *(*counters)(void *context);
	/*
	 * For a visitor that can restart, and takes samples in any order: fewer than MAX_SHARES
	 * more contexts. A scan may give each a part of the samples, in a thread of its own.
	 */
	void *const *helpers;
	size_t helper_count;
};

/* A duration that is no whole number is this flag and the bits of a float. */
#define DURATION_IS_FLOAT (1ULL << 63)

#define NO_SENDER (-1)

/* An IPI, or a message between two processes of a log. */
struct message {
	int64_t sent, received; /* NO_TIME where a log lacks that end */
	const char *ipi; /* the event's name; NULL in a log */
	int64_t tag, size; /* of an IPI, its event id and 0 */
	int32_t sender, receiver;
	uint16_t sender_pid; /* of an IPI */
};

typedef int message_sink(void *context, const struct message *message);

/* What a format without binary records has in their place. */
struct log_entry {
	int32_t type;
	uint32_t cpu;
	int64_t task, data;
	int64_t time_ns;
	uint64_t line;
	const char *name; /* may be NULL; lasts as long as the input */
	const char *comment; /* lasts only for the visit, and may hold NULs */
	size_t comment_length;
};

typedef int entry_sink(void *context, const struct log_entry *entry);

/* Whatever returns an int reports its failures. A sink ends a scan by returning non-zero. */
struct input_format {
	const char *name; /* for --input-format, and the "type" of `preen info` */
	const char *description; /* completes "it is" */
	const char *file_names; /* a pattern for fnmatch(), with FNM_EXTMATCH */
	size_t record_size; /* 0 unless the file is an array of something */
	bool is_whole_run; /* it never shares a run with another file */

	struct fit (*recognise)(const struct look *look);
	/* The input has its descriptor, its size and an empty manifest. */
	int (*open)(struct input *input, bool big_endian);
	void (*close)(struct input *input); /* frees input->state, if open() has set it */
	/* For a format without streams: what `preen info` tells of it, as an object. */
	json_t *(*facts)(const struct input *input, bool for_people);

	/* A descriptor for the raw or the clean records of a stream of the manifest, and a name. */
	int (*open_stream)(const struct input *input, const struct stream_info *stream, bool clean,
			   char path[PATH_MAX]);
	bool is_one_stream; /* the file is nothing but the records of a stream of this kind: */
	enum stream_kind stream_kind;

	size_t (*kind_count)(const struct input *input);
	struct sample_kind (*kind)(const struct input *input, unsigned int event);
	/* In bounded memory, and from any thread. */
	int (*scan_samples)(const struct sample_source *source,
			    const struct sample_visitor *visitor, void *context);
	bool is_timeless; /* its samples have no time and no CPU */

	int (*scan_messages)(const struct input *input, message_sink *sink, void *context);
	int (*scan_entries)(const struct input *input, entry_sink *sink, void *context);
};

/* The formats that a file can have, up to a NULL. An empty file of no telling name is the first. */
extern const struct input_format *const input_formats[];
/* What a directory has. */
extern const struct input_format capture_format;

/* Tells of any bytes after the last whole record, and returns how many records there are. */
uint64_t input_count_records(const char *path, uint64_t size, size_t record_size);

struct sample_kind sample_kind_of_event(const struct manifest *manifest, const struct event *event);
