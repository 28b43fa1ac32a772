// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "base/common.h"
#include "base/message.h"
#include "input/detect.h"
#include "record/sink.h"

#define RECORD_SIZE sizeof(struct ft_record)
/* A whole number of records of either size. */
#define READ_UNIT 48
/* A read of this size is still in the cache when the sanitizer comes to it. */
#define LARGEST_READ (384 * KIB)
#define ENOUGH_TO_IDENTIFY (4 * KIB)

static int emit(void *context, const struct ft_record *records, size_t count)
{
	spool_append(&((struct sink *)context)->clean, records, count * RECORD_SIZE);
	return 0;
}

static int mark(void *context, uint64_t index)
{
	struct sink *sink = context;

	spool_patch(&sink->clean, index * RECORD_SIZE + offsetof(struct ft_record, event),
		    (char)FT_MARKED);
	if (sink->on_mark)
		sink->on_mark(sink->mark_context, index);
	return 0;
}

static int reread(void *context, uint64_t index, struct ft_record *records, size_t count)
{
	spool_reread(&((struct sink *)context)->clean, index * RECORD_SIZE, records,
		     count * RECORD_SIZE);
	return 0;
}

int sink_start_cleaning(struct sink *sink)
{
	/* None of these fails: a clean file that does must not stop the raw one. */
	static const struct sanitizer_output output = { .emit = emit,
							.mark = mark,
							.reread = reread };
	struct sanitizer_settings settings =
		sanitizer_settings_for(sink->clock, sink->info->big_endian);

	if (sink->info->kind == STREAM_SCHED)
		return 0;
	sink->sanitizer = sanitizer_new(&settings, &output, sink);
	return sink->sanitizer ? 0 : fail_errno(ENOMEM, "%s", sink->info->name);
}

void sink_free(struct sink *sink)
{
	if (sink->sanitizer)
		sanitizer_free(sink->sanitizer);
	sink->sanitizer = NULL;
}

size_t sink_room(const struct sink *sink)
{
	const struct spool *raw = &sink->raw;
	uint64_t end = MIN(spool_limit(raw), raw->head + MIN(LARGEST_READ, raw->size / 2));

	/* The clean stream will grow to just the raw one's length. */
	if (sink->sanitizer)
		end = MIN(end, spool_limit(&sink->clean));
	/* A device takes room for less than a record to mean the end. */
	end -= end % READ_UNIT;
	return end > raw->head ? spool_span(raw, raw->head, end) : 0;
}

static void feed(struct sink *sink)
{
	size_t count;

	while (sink->sanitizer &&
	       (count = spool_span(&sink->raw, sink->fed, sink->raw.head) / RECORD_SIZE)) {
		sanitizer_feed(sink->sanitizer, (struct ft_record *)spool_at(&sink->raw, sink->fed),
			       count);
		sink->fed += count * RECORD_SIZE;
		sink->settled = sanitizer_settled(sink->sanitizer);
	}
}

int sink_identify(struct sink *sink, bool must)
{
	struct stream_info *info = sink->info;
	struct data_type type;
	int err;

	if (!sink->unidentified || (!must && sink->raw.head < READ_UNIT))
		return 0;
	type = detect_data(info->origin, sink->raw.ring, MIN(sink->raw.head, DETECT_BYTES));
	if (!type.format || !type.format->is_one_stream) {
		sink->unidentified = !must;
		return must ? fail(EINVAL, "%s: not a trace: it looks like %s", info->origin,
				   type.looks_like) :
			      0;
	}
	sink->unidentified = false;
	sink->retyped =
		type.format->stream_kind != info->kind || type.big_endian != info->big_endian;
	info->kind = type.format->stream_kind;
	info->big_endian = type.big_endian;
	err = sink_start_cleaning(sink);
	feed(sink);
	return err;
}

int sink_commit(struct sink *sink, size_t size)
{
	sink->raw.head += size;
	feed(sink);
	return sink->raw.head >= ENOUGH_TO_IDENTIFY ? sink_identify(sink, true) : 0;
}

int sink_finish(struct sink *sink)
{
	int err = sink_identify(sink, true);

	sink->finished = true;
	if (sink->sanitizer) {
		sanitizer_finish(sink->sanitizer);
		spool_append(&sink->clean, spool_at(&sink->raw, sink->fed),
			     sink->raw.head - sink->fed);
	}
	return err;
}

/* Records that may yet be marked stay in memory while there is room, to spare the disk a patch. */
static uint64_t clean_bytes_ready(const struct sink *sink)
{
	if (sink->finished || !sink->sanitizer)
		return sink->clean.head;
	return MAX(sink->settled, sink_oldest_held(sink)) * RECORD_SIZE;
}

void sink_pump(struct sink *sink)
{
	sink->raw.due |= sink->finished;
	sink->clean.due |= sink->finished;
	spool_pump(&sink->raw, sink->raw.head);
	spool_pump(&sink->clean, clean_bytes_ready(sink));
}

bool sink_is_written(const struct sink *sink)
{
	return spool_is_written(&sink->raw) && spool_is_written(&sink->clean);
}

void sink_count(struct sink *sink)
{
	struct stream_info *info = sink->info;

	if (sink->sanitizer)
		info->counters = sanitizer_counters(sink->sanitizer);
	info->counters.records = (sink->raw.error ? sink->raw.written : sink->raw.head) /
				 stream_record_size(info->kind);
}
