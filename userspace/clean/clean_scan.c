// SPDX-License-Identifier: GPL-2.0-only
/*
 * Records wait in a buffer, and leave it once no verdict can touch them. If a CPU falls silent they
 * leave all the same, and should a verdict then come for one of them, it is kept for a second pass,
 * which applies it in time.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/common.h"
#include "base/message.h"
#include "base/progress.h"
#include "clean/clean_scan.h"

#define HELD_RECORDS ((size_t)1 << 16)
#define BUFFER_RECORDS (3 * HELD_RECORDS)

/* One that begins where it ends is a single mark, by either rule. */
struct late_verdicts {
	ARRAY_OF(struct latency_verdict) all;
	size_t spent; /* in the second pass, those before this one lie behind */
	bool has_ranges;
};

struct scan {
	const struct record_file *raw;
	struct sanitizer_settings settings;
	const struct stream_visitor *visitor;
	void *context;
	bool visiting;
	bool second_pass;
	uint64_t visited;
	struct late_verdicts late;
	/* Indexes in the stream: base <= released <= emitted <= fed. */
	uint64_t base; /* of the buffer's first record */
	uint64_t released;
	uint64_t emitted;
	uint64_t fed;
	uint64_t implausible; /* those that the sanitizer leaves us to count */
	struct sanitizer *sanitizer;
	struct ft_record *buffer;
};

static struct ft_record *record_at(const struct scan *scan, uint64_t index)
{
	return &scan->buffer[index - scan->base];
}

static int keep_late(struct scan *scan, const struct latency_verdict *verdict)
{
	struct late_verdicts *late = &scan->late;

	if (scan->second_pass)
		return 0;
	late->has_ranges |= verdict->first != verdict->last;
	scan->visiting = false;
	return array_add(&late->all, *verdict);
}

static void apply(struct scan *scan, const struct latency_verdict *verdict, uint64_t end)
{
	if (verdict->first == verdict->last)
		record_at(scan, verdict->first)->event = FT_MARKED;
	else
		scan->implausible += latency_verdict_apply(verdict, scan->released,
							   record_at(scan, scan->released),
							   end - scan->released);
}

static int take_verdict(void *context, const struct latency_verdict *verdict)
{
	struct scan *scan = context;

	if (verdict->first < scan->released)
		return keep_late(scan, verdict);
	apply(scan, verdict, scan->emitted);
	return 0;
}

static int take_mark(void *context, uint64_t index)
{
	return take_verdict(context, &(struct latency_verdict){ .first = index, .last = index });
}

static int take_records(void *context, const struct ft_record *records, size_t count)
{
	struct scan *scan = context;

	memcpy(record_at(scan, scan->emitted), records, count * sizeof(*records));
	scan->emitted += count;
	return 0;
}

static void apply_late(struct scan *scan, uint64_t end)
{
	struct late_verdicts *late = &scan->late;

	for (size_t i = late->spent; i < late->all.count && late->all.items[i].first < end; i++) {
		struct latency_verdict verdict = late->all.items[i];

		apply(scan, &verdict, end);
		if (verdict.last < end) {
			late->all.items[i] = late->all.items[late->spent];
			late->all.items[late->spent++] = verdict;
		}
	}
}

static int release(struct scan *scan, uint64_t end)
{
	uint64_t first = scan->visited;

	if (end <= scan->released)
		return 0;
	if (scan->second_pass)
		apply_late(scan, end);
	scan->released = end;
	if (!scan->visiting || end <= first)
		return 0;
	scan->visited = end;
	return scan->visitor->visit(scan->context, record_at(scan, first), end - first);
}

static int make_room(struct scan *scan, uint64_t settled)
{
	bool full = scan->fed - scan->base + READ_RECORDS > BUFFER_RECORDS;
	int err;

	if (full && settled < scan->emitted - HELD_RECORDS) {
		settled = scan->emitted - HELD_RECORDS;
		/* A visitor that cannot start again must not be shown what may yet change. */
		if (scan->visiting && !scan->second_pass && !scan->visitor->restart)
			scan->visiting = false;
	}
	err = release(scan, settled);
	if (full || scan->fed - scan->released <= READ_RECORDS) {
		memmove(scan->buffer, record_at(scan, scan->released),
			(scan->emitted - scan->released) * sizeof(*scan->buffer));
		scan->base = scan->released;
	}
	return err;
}

static int feed_block(void *context, const void *records, size_t count)
{
	struct scan *scan = context;
	int err = sanitizer_feed(scan->sanitizer, records, count);

	scan->fed += count;
	return err ? err : make_room(scan, sanitizer_settled(scan->sanitizer));
}

static int run_pass(struct scan *scan, struct sanitizer_counters *counters)
{
	static const struct sanitizer_output output = { .emit = take_records,
							.mark = take_mark,
							.mark_latencies = take_verdict };
	struct sanitizer *sanitizer = sanitizer_new(&scan->settings, &output, scan);
	uint64_t total = record_file_count(scan->raw);
	int err;

	if (!sanitizer)
		return fail_errno(ENOMEM, "%s", scan->raw->path);
	scan->base = scan->released = scan->emitted = scan->fed = scan->implausible = 0;
	scan->visiting = scan->visitor != NULL;
	scan->sanitizer = sanitizer;
	err = record_file_scan(scan->raw, &(struct stream_visitor){ .visit = feed_block }, scan);
	if (!err)
		err = sanitizer_finish(sanitizer);
	if (!err)
		err = release(scan, total);
	*counters = sanitizer_counters(sanitizer);
	counters->implausible += scan->implausible;
	sanitizer_free(sanitizer);
	return err;
}

static int compare_first(const void *left, const void *right)
{
	const struct latency_verdict *a = left, *b = right;

	return (a->first > b->first) - (a->first < b->first);
}

static int run_second_pass(struct scan *scan, struct sanitizer_counters *counters)
{
	if (scan->visitor && scan->visitor->restart) {
		scan->visitor->restart(scan->context);
		scan->visited = 0;
	}
	if (scan->late.all.count)
		qsort(scan->late.all.items, scan->late.all.count, sizeof(*scan->late.all.items),
		      compare_first);
	scan->second_pass = true;
	scan->settings.observe = NULL;
	progress_extend(scan->raw->size);
	return run_pass(scan, counters);
}

int clean_scan(const struct record_file *raw, const struct sanitizer_settings *settings,
	       const struct stream_visitor *visitor, void *context,
	       struct sanitizer_counters *counters)
{
	struct scan scan = { .raw = raw,
			     .settings = *settings,
			     .visitor = visitor,
			     .context = context,
			     .buffer = malloc(BUFFER_RECORDS * sizeof(struct ft_record)) };
	int err;

	scan.settings.foreign = false;
	err = scan.buffer ? run_pass(&scan, counters) : fail_errno(ENOMEM, "%s", raw->path);
	if (!err && (visitor ? !scan.visiting : scan.late.has_ranges))
		err = run_second_pass(&scan, counters);
	free(scan.late.all.items);
	free(scan.buffer);
	return err;
}
