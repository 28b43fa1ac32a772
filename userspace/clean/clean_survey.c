// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each core takes a part of the file, and guesses the state at its beginning by starting a little
 * earlier. A part counts only if the guess proves exact, and is otherwise done again.
 */
#include <errno.h>
#include <stdlib.h>

#include "base/common.h"
#include "base/message.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "clean/clean_scan.h"
#include "clean/clean_survey.h"

#define RUN_UP_RECORDS ((uint64_t)1 << 15)
#define MIN_PART_RECORDS (8 * RUN_UP_RECORDS)
/* Memory is the limit by then. */
#define MAX_PARTS 16

struct part {
	const struct record_file *raw;
	uint64_t first;
	uint64_t end;
	struct sanitizer *sanitizer;
	struct sanitizer *at_first;
	struct edit_log log;
	bool uncounted; /* a verdict named several latencies, and the records are gone */
};

static int skip_records(void *context, const struct ft_record *records, size_t count)
{
	return 0;
}

static int skip_mark(void *context, uint64_t index)
{
	return 0;
}

static int skip_latencies(void *context, const struct latency_verdict *verdict)
{
	((struct part *)context)->uncounted = true;
	return 0;
}

static int log_edit(void *observer, const struct sanitizer_decision *decision)
{
	struct part *part = observer;

	if (decision->kind == DECISION_HOLE || decision->kind == DECISION_BLOCKED_MOVE ||
	    (part->first && !part->at_first))
		return 0;
	if (part->log.count == part->log.limit ||
	    (part->log.accepts && !part->log.accepts(decision)))
		return SURVEY_GAVE_UP;
	part->log.list[part->log.count++] = *decision;
	return 0;
}

static int feed_records(void *context, const void *records, size_t count)
{
	return sanitizer_feed(context, records, count);
}

static int feed(const struct part *part, uint64_t first, uint64_t end)
{
	static const struct stream_visitor visitor = { .visit = feed_records };

	return record_file_scan_range(part->raw, first, end, &visitor, part->sanitizer);
}

static int start_part(struct part *part, struct sanitizer_settings settings)
{
	static const struct sanitizer_output output = { .emit = skip_records,
							.mark = skip_mark,
							.mark_latencies = skip_latencies };

	settings.foreign = false;
	settings.first_index = part->first ? part->first - RUN_UP_RECORDS : 0;
	settings.observe = part->log.limit ? log_edit : NULL;
	settings.observer = part;
	part->sanitizer = sanitizer_new(&settings, &output, part);
	if (part->log.limit)
		part->log.list = malloc(part->log.limit * sizeof(*part->log.list));
	if (!part->sanitizer || (part->log.limit && !part->log.list))
		return fail_errno(ENOMEM, "%s", part->raw->path);
	return 0;
}

static int run_part(void *context, size_t index)
{
	struct part *part = (struct part *)context + index;

	if (part->first) {
		int err = feed(part, part->first - RUN_UP_RECORDS, part->first);

		if (err)
			return err;
		part->at_first = sanitizer_snapshot(part->sanitizer);
		if (!part->at_first)
			return fail_errno(ENOMEM, "%s", part->raw->path);
	}
	return feed(part, part->first, part->end);
}

static int join_part(struct part *whole, const struct part *part)
{
	int err = 0;

	if (!sanitizer_join(whole->sanitizer, part->at_first, part->sanitizer)) {
		progress_extend((part->end - part->first) * sizeof(struct ft_record));
		return feed(whole, part->first, part->end);
	}
	whole->uncounted |= part->uncounted;
	for (size_t i = 0; i < part->log.count && !err; i++)
		err = log_edit(whole, &part->log.list[i]);
	return err;
}

static int survey_parts(struct part *parts, size_t count, const struct sanitizer_settings *settings,
			struct sanitizer_counters *counters)
{
	int err = 0;

	for (size_t i = 0; i < count && !err; i++)
		err = start_part(&parts[i], *settings);
	if (!err)
		err = parallel_run(count, run_part, parts);
	for (size_t i = 1; i < count && !err; i++)
		err = join_part(parts, &parts[i]);
	if (!err)
		err = sanitizer_finish(parts->sanitizer);
	if (err)
		return err;
	*counters = sanitizer_counters(parts->sanitizer);
	if (!parts->uncounted)
		return 0;
	progress_extend(parts->raw->size);
	return clean_scan(parts->raw, settings, NULL, NULL, counters);
}

int clean_survey(const struct record_file *raw, const struct sanitizer_settings *settings,
		 size_t cores, struct edit_log *log, struct sanitizer_counters *counters)
{
	uint64_t total = record_file_count(raw);
	size_t count = MAX(MIN(MIN(cores, MAX_PARTS), total / MIN_PART_RECORDS), 1);
	struct part parts[MAX_PARTS];
	int err;

	for (size_t i = 0; i < count; i++) {
		parts[i] = (struct part){ .raw = raw,
					  .first = total * i / count,
					  .end = total * (i + 1) / count };
		if (log) {
			parts[i].log.limit = i ? 2 * log->limit / count : log->limit;
			parts[i].log.accepts = log->accepts;
		}
	}
	err = survey_parts(parts, count, settings, counters);
	for (size_t i = 0; i < count; i++) {
		sanitizer_free(parts[i].sanitizer);
		sanitizer_free(parts[i].at_first);
		if (log && !i)
			*log = parts->log;
		else
			free(parts[i].log.list);
	}
	return err;
}
