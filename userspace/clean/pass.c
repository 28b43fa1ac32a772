// SPDX-License-Identifier: GPL-2.0-only
/*
 * A pass divides the file into parts, one for each core that it uses. The sanitizer of a later
 * part guesses the state at its beginning by starting a little earlier. The first part then takes
 * over the work of each later one whose guess proves exact, and does the others again itself.
 */
#include <errno.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/common.h"
#include "base/message.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "clean/pass.h"

#define RUN_UP_RECORDS ((uint64_t)1 << 15)
#define MIN_PART_RECORDS (8 * RUN_UP_RECORDS)
/* More cores than this would only wait for memory. */
#define MAX_PARTS 16

struct part {
	const struct record_file *raw;
	uint64_t first;
	uint64_t end;
	struct sanitizer *sanitizer;
	struct sanitizer *guess; /* its state at the first record; NULL during the run-up */
	struct window *window; /* may be NULL */
	struct patches patches;
};

static int take_records(void *context, const struct ft_record *records, size_t count)
{
	struct part *part = context;

	if (part->window)
		window_add(part->window, records, count);
	return 0;
}

static int take_verdict(void *context, const struct latency_verdict *verdict)
{
	struct part *part = context;

	if (part->window)
		return window_mark(part->window, verdict);
	return verdict->first == verdict->last ? 0 : PASS_NEEDS_WINDOW;
}

static int take_mark(void *context, uint64_t index)
{
	return take_verdict(context, &(struct latency_verdict){ .first = index, .last = index });
}

static int keep_patch(struct part *part, struct patch patch)
{
	if (!patch_fits(&patch, part->patches.count, record_file_count(part->raw)))
		return PASS_NEEDS_WINDOW;
	return array_add(&part->patches, patch);
}

static int take_decision(void *context, const struct sanitizer_decision *decision)
{
	struct part *part = context;

	/* What is decided during the run-up belongs to the part before. */
	if (part->first && !part->guess)
		return 0;
	if (decision->kind == DECISION_MOVE)
		return keep_patch(part, (struct patch){ decision->index, decision->order.from });
	if (decision->kind == DECISION_OUTLIER || decision->kind == DECISION_IMPLAUSIBLE)
		return keep_patch(part, (struct patch){ decision->index, decision->index });
	return 0;
}

static int feed_block(void *context, const void *records, size_t count)
{
	struct part *part = context;
	int err = sanitizer_feed(part->sanitizer, records, count);

	if (err || !part->window)
		return err;
	return window_advance(part->window, sanitizer_settled(part->sanitizer));
}

static int feed(struct part *part, uint64_t first, uint64_t end)
{
	static const struct stream_visitor feeder = { .visit = feed_block };

	return record_file_scan_range(part->raw, first, end, &feeder, part);
}

static int start_part(struct part *part, struct sanitizer_settings settings, bool wants_patches)
{
	static const struct sanitizer_output output = { .emit = take_records,
							.mark = take_mark,
							.mark_latencies = take_verdict };

	settings.foreign = false; /* The file's reader converts the records. */
	settings.first_index = part->first ? part->first - RUN_UP_RECORDS : 0;
	if (wants_patches) {
		settings.observe = take_decision;
		settings.observer = part;
	}
	part->sanitizer = sanitizer_new(&settings, &output, part);
	return part->sanitizer ? 0 : fail_errno(ENOMEM, "%s", part->raw->path);
}

static int run_part(void *parts, size_t index)
{
	struct part *part = (struct part *)parts + index;

	if (part->first) {
		int err = feed(part, part->first - RUN_UP_RECORDS, part->first);

		if (err)
			return err;
		part->guess = sanitizer_snapshot(part->sanitizer);
		if (!part->guess)
			return fail_errno(ENOMEM, "%s", part->raw->path);
	}
	return feed(part, part->first, part->end);
}

static int join_part(struct part *whole, const struct part *part)
{
	int err = 0;

	if (!sanitizer_join(whole->sanitizer, part->guess, part->sanitizer)) {
		progress_extend((part->end - part->first) * sizeof(struct ft_record));
		return feed(whole, part->first, part->end);
	}
	for (size_t i = 0; i < part->patches.count && !err; i++)
		err = keep_patch(whole, part->patches.items[i]);
	return err;
}

int pass_run(struct cleaning *cleaning, const struct sanitizer_settings *settings,
	     struct window *window, struct patches *patches)
{
	uint64_t total = record_file_count(cleaning->raw);
	size_t cores = window ? 1 : MIN(cleaning->cores, MAX_PARTS);
	size_t count = MAX(MIN(cores, total / MIN_PART_RECORDS), 1);
	struct part parts[MAX_PARTS], *whole = &parts[0];
	int err = 0;

	for (size_t i = 0; i < count; i++) {
		parts[i] = (struct part){ .raw = cleaning->raw,
					  .first = total * i / count,
					  .end = total * (i + 1) / count,
					  .window = window };
		err = err ? err : start_part(&parts[i], *settings, patches);
	}
	if (!err)
		err = parallel_run(count, run_part, parts);
	for (size_t i = 1; i < count && !err; i++)
		err = join_part(whole, &parts[i]);
	if (!err)
		err = sanitizer_finish(whole->sanitizer);
	if (!err)
		cleaning->counters = sanitizer_counters(whole->sanitizer);
	if (!err && cleaning->raw->parts && cleaning->raw->parts->count > 1)
		cleaning->counters.lost = parts_lost(cleaning->raw->parts);
	if (!err && window)
		err = window_finish(window, &cleaning->counters);
	if (patches)
		*patches = whole->patches;
	for (size_t i = 0; i < count; i++) {
		sanitizer_free(parts[i].sanitizer);
		sanitizer_free(parts[i].guess);
		if (i)
			free(parts[i].patches.items);
	}
	return err;
}
