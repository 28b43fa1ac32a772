// SPDX-License-Identifier: GPL-2.0-only
/*
 * A pass divides the file into parts, one for each core that it uses. The sanitizer of a later
 * part guesses the state at its beginning by starting a little earlier. Its work counts only if
 * that guess proves exact.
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

struct part {
	const struct record_file *raw;
	uint64_t first;
	uint64_t end;
	struct sanitizer *sanitizer;
	struct sanitizer *guess; /* its state at the first record; NULL during the run-up */
	struct window *window; /* may be NULL */
	struct patches patches;
	/* The rest is for a share, whose sanitizer goes on beyond the end. */
	bool is_share;
	struct sanitizer *outcome; /* its state at the end */
	uint64_t window_marks; /* between the first record and the end */
};

static uint64_t run_up_start(uint64_t first)
{
	return first - MIN(first, RUN_UP_RECORDS);
}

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
	err = window_advance(part->window, sanitizer_settled(part->sanitizer));
	return !err && part->is_share && window_needs_second_pass(part->window) ? SHARES_FAILED :
										  err;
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
	settings.first_index = run_up_start(part->first);
	if (wants_patches) {
		settings.observe = take_decision;
		settings.observer = part;
	}
	part->sanitizer = sanitizer_new(&settings, &output, part);
	return part->sanitizer ? 0 : fail_errno(ENOMEM, "%s", part->raw->path);
}

static int take_snapshot(const struct part *part, struct sanitizer **snapshot)
{
	*snapshot = sanitizer_snapshot(part->sanitizer);
	return *snapshot ? 0 : fail_errno(ENOMEM, "%s", part->raw->path);
}

static int run_up(struct part *part)
{
	if (!part->first)
		return 0;
	return feed(part, run_up_start(part->first), part->first) ?:
								    take_snapshot(part, &part->guess);
}

static void free_part(struct part *part)
{
	sanitizer_free(part->sanitizer);
	sanitizer_free(part->guess);
	sanitizer_free(part->outcome);
	free(part->patches.items);
}

static void count_up(struct cleaning *cleaning, const struct sanitizer *whole,
		     uint64_t window_marks)
{
	const struct stream_parts *joined = cleaning->raw->parts;

	cleaning->counters = sanitizer_counters(whole);
	cleaning->counters.implausible += window_marks;
	if (joined && joined->count > 1)
		cleaning->counters.lost = parts_lost(joined);
}

static int run_part(void *parts, size_t index)
{
	struct part *part = (struct part *)parts + index;

	return run_up(part) ?: feed(part, part->first, part->end);
}

/* Takes over the work of @part, or else does it again. */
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
	size_t cores = window ? 1 : MIN(cleaning->cores, MAX_SHARES);
	size_t count = MAX(MIN(cores, total / MIN_PART_RECORDS), 1);
	struct part parts[MAX_SHARES], *whole = &parts[0];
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
	if (!err && window)
		err = window_finish(window);
	if (!err)
		count_up(cleaning, whole->sanitizer, window ? window_marks(window) : 0);
	if (patches) {
		*patches = whole->patches;
		whole->patches.items = NULL;
	}
	for (size_t i = 0; i < count; i++)
		free_part(&parts[i]);
	return err;
}

static int finish_share(struct part *part)
{
	int err = sanitizer_finish(part->sanitizer) ?: window_finish(part->window);

	return !err && window_needs_second_pass(part->window) ? SHARES_FAILED : err;
}

static int run_share(void *parts, size_t index)
{
	struct part *part = (struct part *)parts + index;
	const uint64_t total = record_file_count(part->raw);
	int err = run_up(part);
	uint64_t earlier_marks = window_marks(part->window);

	err = err ?: feed(part, part->first, part->end);
	if (!err && part->end == total)
		err = finish_share(part);
	part->window_marks = window_marks(part->window) - earlier_marks;
	err = err ?: take_snapshot(part, &part->outcome);
	if (!err && part->end < total)
		err = feed(part, part->end, total) ?: finish_share(part);
	return err == SHARE_HAS_ENOUGH ? 0 : err;
}

int pass_run_shares(struct cleaning *cleaning)
{
	const struct shares *shares = cleaning->shares;
	const struct stream_visitor visitor = { .visit = shares->visit };
	struct part parts[MAX_SHARES];
	uint64_t marks = 0;
	int err = 0;

	for (size_t i = 0; i < shares->count; i++) {
		const struct share *share = &shares->items[i];

		parts[i] = (struct part){
			.raw = cleaning->raw,
			.first = share->first,
			.end = i + 1 < shares->count ? share[1].first :
						       record_file_count(cleaning->raw),
			.window = window_new(&visitor, share->context, run_up_start(share->first),
					     share->first),
			.is_share = true,
		};
		if (!err && !parts[i].window)
			err = fail_errno(ENOMEM, "%s", cleaning->raw->path);
		err = err ?: start_part(&parts[i], cleaning->settings, false);
	}
	err = err ?: parallel_run(shares->count, run_share, parts);
	for (size_t i = 0; i < shares->count && !err; i++) {
		if (i && !sanitizer_join(parts[0].outcome, parts[i].guess, parts[i].outcome))
			err = SHARES_FAILED;
		marks += parts[i].window_marks;
	}
	if (!err)
		count_up(cleaning, parts[0].outcome, marks);
	for (size_t i = 0; i < shares->count; i++) {
		window_free(parts[i].window);
		free_part(&parts[i]);
	}
	return err;
}
