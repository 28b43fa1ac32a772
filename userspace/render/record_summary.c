// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <string.h>

#include "base/message.h"
#include "base/units.h"
#include "render/dump_rows.h"
#include "render/record_jobs.h"
#include "render/record_summary.h"
#include "render/record_view.h"

void report_missing_events(const struct manifest *manifest, const struct event_set *wanted)
{
	char names[FT_EVENT_IDS * (EVENT_NAME_SIZE + 1)], *end = names;

	for (int id = 0; id < FT_EVENT_IDS; id++)
		if (wanted->has[id] && !manifest->available.has[id])
			end = stpcpy(stpcpy(end, " "), manifest->events.events[id].name);
	if (end != names)
		note("this source cannot give%s; `preen list` says why", names);
}

void report_emptiness(const struct recorder *recorder)
{
	const struct manifest *manifest = recorder->manifest;
	bool has_schedule = false;
	uint64_t schedule = 0;

	for (size_t i = 0; i < manifest->stream_count; i++) {
		has_schedule |= manifest->streams[i].kind == STREAM_SCHED;
		if (manifest->streams[i].kind == STREAM_SCHED)
			schedule += manifest->streams[i].counters.records;
	}
	if (!recorder->bytes)
		note("nothing was recorded: every stream is empty");
	else if (has_schedule && !schedule)
		note("the schedule is empty");
}

/* A set has come if any of its events has. */
static void report_unseen(const struct recorder *recorder, const char *word)
{
	struct event_set set = { { false } };

	event_set_add(&set, &recorder->manifest->events, word);
	for (int id = 0; id < FT_EVENT_IDS; id++)
		if (set.has[id] && recorder->manifest->recorded.has[id] &&
		    !recorder->unseen.has[id])
			return;
	note("no record of %s came: this kernel lacks it, or nothing caused it", word);
}

void report_start(const struct recorder *recorder, const char *path)
{
	size_t count = recorder->manifest->stream_count;

	note("recording %zu stream%s from %s%s%s", count, count == 1 ? "" : "s",
	     recorder->source.ops->name, path ? " into " : "", path ?: "");
	if (recorder->settings.priority && manifest_says(recorder->manifest, "probe", "litmus"))
		note("--priority does not help against LITMUS^RT's tasks, which outrank SCHED_FIFO; a release master does");
}

static void report_hit(const struct recorder *recorder)
{
	const struct suspect *hit = &recorder->watch.hit;

	fprintf(stderr,
		"\n%s took %.3f us on CPU %u (pid %u), above %g us. It ends at seq %" PRIu32 ":\n",
		hit->bound->event->name, hit->ns / 1e3, hit->sample.cpu, hit->sample.pid,
		(double)hit->bound->ns / 1e3,
		hit->context[hit->sample.last - hit->context_index].seq);
	dump_excerpt(stderr, &recorder->manifest->events, hit->context, hit->context_count);
}

static void report_cost(const struct recorder *recorder)
{
	const struct recorder_cost *cost = &recorder->cost;

	note("stopped after %s (%s); the recorder took %s of CPU time, %ld context switches and %s",
	     format_duration((double)(recorder->stopped_at - recorder->started_at)).text,
	     stop_reason_name(recorder->stop_reason),
	     format_duration((cost->user_s + cost->system_s) * 1e9).text, cost->context_switches,
	     format_size(cost->max_rss_bytes).text);
}

static void report_partial_records(const struct recorder *recorder)
{
	for (size_t i = 0; i < recorder->manifest->stream_count; i++) {
		const struct sink *sink = &recorder->sinks[i];
		size_t rest = sink->raw.head % stream_record_size(sink->info->kind);

		/* Those of files were reported when they were opened. */
		if (rest && recorder->source.streams[i].signals_input)
			note("%s: ends with %zu bytes of a partial record", sink->info->origin,
			     rest);
	}
}

static void report_outcome(const struct recorder *recorder, const char *path)
{
	if (!path)
		note("this run was not kept (--fraction)");
	else if (!recorder->manifest->complete || recorder->clean_error)
		note("%s: %s; `preen clean` on it finishes what was written", path,
		     recorder->error ? "the capture is incomplete" : "the raw files are whole");
	else if (recorder->history.overflowed &&
		 recorder->kept_ns < recorder->settings.keep_last_ns)
		note("%s: holds only the last %s; a larger --max-size would hold more", path,
		     format_duration((double)recorder->kept_ns).text);
	else
		note("wrote %s", path);
}

/* Narrower than `preen info`'s table, to fit a terminal. */
static void report_streams(const struct manifest *manifest)
{
	static const struct table_column columns[] = {
		{ "stream", 0 },    { "records", 0 },  { "lost", 0 },
		{ "reordered", 0 }, { "rejected", 0 },
	};
	struct table *table = table_begin(stderr, TABLE_ALIGNED, columns, ARRAY_SIZE(columns));

	if (!table)
		return;
	for (size_t i = 0; i < manifest->stream_count; i++) {
		const struct stream_info *info = &manifest->streams[i];
		const struct sanitizer_counters *counters = &info->counters;
		bool has_rules = info->kind != STREAM_SCHED;

		table_text(table, info->name);
		table_uint(table, counters->records);
		table_int_if(table, has_rules || info->dropped >= 0, (int64_t)stream_loss(info));
		table_int_if(table, has_rules, (int64_t)counters->reordered);
		table_int_if(table, has_rules, (int64_t)stream_rejected(info));
	}
	table_end(table);
}

void report_end(const struct recorder *recorder, const char *path, const char *const *asked,
		size_t asked_count)
{
	report_streams(recorder->manifest);
	if (recorder->settings.watch.tallies) {
		fputc('\n', stderr);
		print_tallies(stderr, recorder, 80);
	}
	if (recorder->watch.triggered)
		report_hit(recorder);
	report_job_hit(&recorder->jobs);
	fputc('\n', stderr);
	report_cost(recorder);
	report_partial_records(recorder);
	loss_note(&recorder->loss, "", "");
	for (size_t i = 0; i < asked_count; i++)
		report_unseen(recorder, asked[i]);
	report_emptiness(recorder);
	report_misses(recorder);
	report_outcome(recorder, path);
}
