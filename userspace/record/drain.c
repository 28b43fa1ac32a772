// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/message.h"
#include "record/drain.h"
#include "record/signals.h"

/* --keep-last has room for a sample that began this long before anyone could know its length. */
#define LONGEST_SAMPLE_NS NS_PER_S
#define VERDICT_PATIENCE_NS (2 * NS_PER_S)

/* Stops tracing, unless that has happened. */
static void drain_stop(struct recorder *recorder, enum stop_reason reason)
{
	int err;

	if (recorder->stop_reason)
		return;
	recorder->stop_reason = reason;
	err = recorder->source.ops->stop(&recorder->source);
	recorder->stopped_at = clock_ns(CLOCK_MONOTONIC);
	if (!recorder->error)
		recorder->error = err;
	for (size_t i = 0; i < recorder->manifest->stream_count; i++)
		recorder->lanes[i].behind = true;
	/* End the command at once: a real-time one could keep us from finishing the files. */
	if (reason != STOP_END_OF_INPUT && signals_stop_request() != SIGINT)
		workload_terminate(&recorder->workload);
	if (recorder->settings.show)
		recorder->settings.show(recorder, recorder->settings.show_context);
}

void drain_fail(struct recorder *recorder, int err)
{
	if (!err)
		return;
	if (!recorder->error)
		recorder->error = err;
	drain_stop(recorder, STOP_ERROR);
}

static void check_files(struct recorder *recorder, size_t stream)
{
	struct sink *sink = &recorder->sinks[stream];

	/* A pipe has shown its kind. Store that now, or after a kill its file would be misread. */
	if (sink->retyped && recorder->save_manifest)
		drain_fail(recorder,
			   recorder->save_manifest(recorder->destination, recorder->manifest));
	sink->retyped = false;
	drain_fail(recorder, sink->raw.error);
	if (sink->clean.error && sink->clean.path) {
		/*
		 * The clean file has failed. Empty it, so that on a full disk the raw files get its
		 * space.
		 */
		if (ftruncate(recorder->files[stream].clean.fd, 0))
			fail_errno(errno, "%s", sink->clean.path);
		sink->clean.path = NULL;
		recorder->clean_error = sink->clean.error;
	}
}

bool drain_pump(struct recorder *recorder)
{
	struct engine *engine = recorder->engine;
	int err = engine->ops->flush(engine);

	for (size_t i = 0; i < recorder->manifest->stream_count; i++) {
		sink_pump(&recorder->sinks[i]);
		check_files(recorder, i);
	}
	if (!err)
		err = engine->ops->flush(engine);
	drain_fail(recorder, err);
	return !err;
}

static bool can_drop(const struct recorder *recorder, size_t stream)
{
	return recorder->source.streams[stream].capacity;
}

static uint64_t size_limit(const struct recorder *recorder)
{
	const struct recorder_settings *settings = &recorder->settings;

	return settings->max_size && !settings->keep_last_ns ? settings->max_size : UINT64_MAX;
}

/* A replay stops right at the size limit. Other sources are drained to their end past it. */
static uint64_t allowance(const struct recorder *recorder, size_t stream)
{
	const struct sink *sink = &recorder->sinks[stream];
	uint64_t limit = size_limit(recorder), head = sink->raw.head, share = 0;

	if (limit == UINT64_MAX || can_drop(recorder, stream))
		return UINT64_MAX;
	if (recorder->bytes < limit)
		share = howmany(limit - recorder->bytes, recorder->manifest->stream_count);
	return roundup(head + share, stream_record_size(sink->info->kind)) - head;
}

static void end_lane(struct recorder *recorder, size_t stream, ssize_t result)
{
	const struct stream_info *info = &recorder->manifest->streams[stream];
	const char *name = *info->origin ? info->origin : info->name;

	recorder->lanes[stream].ended = true;
	if (result < 0)
		drain_fail(recorder, fail_errno((int)-result, "%s", name));
	else if (can_drop(recorder, stream) && !recorder->stop_reason &&
		 !recorder->settings.may_end)
		drain_fail(recorder, fail(ENODEV, "%s: ended while it was being recorded", name));
	else
		drain_fail(recorder, sink_identify(&recorder->sinks[stream], true));
}

/* Pipes deliver pieces of records; the history takes whole ones. */
static void remember(struct recorder *recorder, size_t stream, int64_t now)
{
	const struct sink *sink = &recorder->sinks[stream];
	uint64_t *from = &recorder->lanes[stream].remembered;
	uint64_t to = sink->raw.head - sink->raw.head % stream_record_size(sink->info->kind);

	while (recorder->settings.keep_last_ns && !sink->unidentified && *from < to) {
		size_t size = spool_span(&sink->raw, *from, to);

		history_add(&recorder->history, now, stream, spool_at(&sink->raw, *from), size);
		*from += size;
	}
}

/* A kernel's records can have waited since its buffer was last empty. A replay's count as new. */
static int64_t unread_since(const struct recorder *recorder, size_t stream, int64_t now)
{
	const struct lane *lane = &recorder->lanes[stream];

	return can_drop(recorder, stream) && !lane->ended ? lane->pace.emptied_at : now;
}

static void cross_off_events(struct recorder *recorder, const struct ft_record *records,
			     size_t count)
{
	for (size_t i = 0; i < count; i++)
		recorder->unseen.has[records[i].event] = false;
}

/* These look only at a kernel's records, which come whole and in this machine's byte order. */
static void look_at_records(struct recorder *recorder, size_t stream, size_t size, int64_t now)
{
	const void *data = recorder->lanes[stream].read.parts[0].iov_base;

	if (recorder->source.streams[stream].needs_forecast)
		forecast_take(&recorder->forecast, data, size / sizeof(struct st_record), now);
	else if (recorder->manifest->streams[stream].kind != STREAM_SCHED &&
		 memchr(&recorder->unseen, true, sizeof(recorder->unseen)))
		cross_off_events(recorder, data, size / sizeof(struct ft_record));
}

static void note_emptied(struct recorder *recorder, size_t stream, int64_t now)
{
	struct lane *lane = &recorder->lanes[stream];

	if (source_stream_was_full(&recorder->source.streams[stream], lane->pace.bytes)) {
		recorder->manifest->streams[stream].loss_possible = true;
		lane->first_full_at = lane->first_full_at ?: now;
		lane->last_full_at = now;
	}
	pace_emptied(&lane->pace, now);
}

static void take_read(struct recorder *recorder, size_t stream, int64_t now)
{
	struct lane *lane = &recorder->lanes[stream];
	int64_t since = unread_since(recorder, stream, now);
	ssize_t got = lane->read.result;
	int err = 0;

	if (got > 0) {
		recorder->bytes += got;
		lane->pace.bytes += got;
		look_at_records(recorder, stream, got, now);
		err = sink_commit(&recorder->sinks[stream], got);
		drain_fail(recorder, err);
		lane->ended = err;
	} else if (got != -EAGAIN && got != -EINTR) {
		end_lane(recorder, stream, got);
	}
	remember(recorder, stream, now);
	drain_fail(recorder, watch_advance(&recorder->watch, stream, since));
	history_protect(&recorder->history,
			watch_suspect(&recorder->watch) || recorder->jobs.hit.bound);
	/* Only from a kernel's buffer does a short read mean that there is no more. */
	lane->behind = got > 0 && ((size_t)got == lane->read.parts[0].iov_len ||
				   !can_drop(recorder, stream) || recorder->stop_reason);
	if (!lane->behind)
		note_emptied(recorder, stream, now);
	drain_fail(recorder,
		   job_watch_take(&recorder->jobs, stream, lane->pace.emptied_at, lane->ended));
}

static void follow_forecast(struct recorder *recorder, int64_t now)
{
	int64_t wait = 0;

	for (size_t i = 0; i < recorder->manifest->stream_count; i++) {
		const struct source_stream *stream = &recorder->source.streams[i];

		if (!stream->needs_forecast)
			continue;
		if (!wait)
			wait = forecast_wait(&recorder->forecast,
					     stream->capacity / sizeof(struct st_record), now);
		pace_limit(&recorder->lanes[i].pace, wait);
	}
}

static bool is_due(const struct recorder *recorder, const struct lane *lane, int64_t horizon)
{
	return !lane->ended &&
	       (lane->behind || recorder->stop_reason || pace_due(&lane->pace) <= horizon);
}

static bool is_schedule(const struct recorder *recorder, size_t stream)
{
	return recorder->manifest->streams[stream].kind == STREAM_SCHED;
}

/* A task's name must be known before its samples are judged. */
static bool names_are_needed(const struct recorder *recorder, size_t stream)
{
	return recorder->settings.watch.needs_names && is_schedule(recorder, stream);
}

static void take_reads(struct recorder *recorder, int64_t now, bool of_schedule)
{
	for (size_t i = 0; i < recorder->manifest->stream_count; i++) {
		struct lane *lane = &recorder->lanes[i];

		if (lane->chosen && !lane->read.busy && is_schedule(recorder, i) == of_schedule) {
			lane->chosen = false;
			take_read(recorder, i, now);
		}
	}
}

/* Reads the streams that are due by @horizon, and have room. */
static void sweep(struct recorder *recorder, int64_t now, int64_t horizon)
{
	struct source *source = &recorder->source;
	size_t count = recorder->manifest->stream_count;
	struct io_request *list = NULL;
	int err;

	for (size_t i = count; i--;) {
		struct lane *lane = &recorder->lanes[i];
		struct spool *raw = &recorder->sinks[i].raw;
		size_t size = MIN(sink_room(&recorder->sinks[i]), allowance(recorder, i));

		if (!lane->ended && !allowance(recorder, i)) {
			lane->ended = true;
			drain_fail(recorder, job_watch_take(&recorder->jobs, i, now, true));
		}
		lane->behind =
			is_due(recorder, lane, names_are_needed(recorder, i) ? INT64_MAX : horizon);
		lane->chosen = lane->behind && size && !job_watch_is_ahead(&recorder->jobs, i);
		if (!lane->chosen)
			continue;
		lane->read.fd = source->streams[i].fd;
		lane->read.nowait = source->streams[i].nowait;
		lane->read.offset = FILE_POSITION;
		lane->read.parts[0] = (struct iovec){ spool_at(raw, raw->head), size };
		if (lane->read.fd < 0) {
			lane->read.result =
				source->ops->read(source, i, spool_at(raw, raw->head), size);
		} else {
			lane->read.next = list;
			list = &lane->read;
		}
	}
	err = recorder->engine->ops->read(recorder->engine, list);
	drain_fail(recorder, err);
	take_reads(recorder, now, true);
	take_reads(recorder, now, false);
	for (size_t i = 0; i < count; i++)
		recorder->lanes[i].ended |= err != 0;
	/* Once tracing has stopped, silence no longer shows that a job goes on. */
	if (!recorder->stop_reason)
		drain_fail(recorder, job_watch_advance(&recorder->jobs, now));
	follow_forecast(recorder, now);
}

static void trim_history(struct recorder *recorder, int64_t now)
{
	const struct source_ops *ops = recorder->source.ops;
	int64_t since = job_watch_undecided_since(&recorder->jobs,
						  watch_undecided_since(&recorder->watch, now));
	struct clock_anchor anchor;

	if (ops->anchor && ops->anchor(&recorder->source, &anchor))
		history_add_anchor(&recorder->history, now, &anchor);
	for (size_t i = 0; i < recorder->manifest->stream_count; i++)
		since = MIN(since, unread_since(recorder, i, now));
	history_trim(&recorder->history,
		     since - recorder->settings.keep_last_ns - LONGEST_SAMPLE_NS);
}

static void tick(struct recorder *recorder, int64_t now)
{
	for (size_t i = 0; i < recorder->manifest->stream_count; i++)
		drain_fail(recorder, sink_identify(&recorder->sinks[i], false));
	sweep(recorder, now, INT64_MAX);
	for (size_t i = 0; i < recorder->manifest->stream_count; i++)
		recorder->sinks[i].raw.due = true;
	drain_fail(recorder, watch_tick(&recorder->watch));
	if (recorder->settings.keep_last_ns && !recorder->stop_reason)
		trim_history(recorder, now);
	if (recorder->settings.show && !recorder->stop_reason)
		recorder->settings.show(recorder, recorder->settings.show_context);
}

/*
 * A suspect at the end of a stream waits for the next record's verdict. On a CPU that has gone
 * quiet, that record can only be later than it, and stopping settles the matter the same way.
 */
static bool is_triggered(const struct recorder *recorder, int64_t now)
{
	const struct suspect *suspect = watch_suspect(&recorder->watch);

	return recorder_is_triggered(recorder) || recorder->history.closed ||
	       (suspect && can_drop(recorder, 0) && now - suspect->found_at > VERDICT_PATIENCE_NS);
}

static int64_t deadline(const struct recorder *recorder)
{
	int64_t duration = recorder->settings.duration_ns;

	return duration && !recorder->stop_reason ? recorder->started_at + duration : INT64_MAX;
}

static void check_for_stop(struct recorder *recorder, int64_t now)
{
	if (is_triggered(recorder, now))
		drain_stop(recorder, STOP_TRIGGER);
	if (signals_stop_request())
		drain_stop(recorder, STOP_SIGNAL);
	if (signals_take_child() && recorder->settings.command &&
	    workload_has_ended(&recorder->workload))
		drain_stop(recorder, STOP_COMMAND);
	if (recorder->bytes >= size_limit(recorder))
		drain_stop(recorder, STOP_SIZE);
	if (now >= deadline(recorder))
		drain_stop(recorder, STOP_DURATION);
}

struct plan {
	size_t open; /* streams that have not ended */
	int64_t wake_at;
	int64_t slack; /* what is due this soon is done now, to spare a wake-up */
	bool stalled; /* a stream waits for the disk */
};

static struct plan make_plan(const struct recorder *recorder, int64_t now, int64_t next_tick)
{
	struct plan plan = { .wake_at = MIN(next_tick, deadline(recorder)), .slack = TICK_NS / 2 };

	for (size_t i = 0; i < recorder->manifest->stream_count; i++) {
		const struct lane *lane = &recorder->lanes[i];

		plan.stalled |= recorder->sinks[i].raw.due && recorder->sinks[i].raw.writing;
		if (lane->ended)
			continue;
		plan.open++;
		plan.slack = MIN(plan.slack, lane->pace.wait / 2);
		if (!lane->behind)
			plan.wake_at =
				MIN(plan.wake_at, recorder->stop_reason ? now + SHORTEST_WAIT_NS :
									  pace_due(&lane->pace));
		else if (sink_room(&recorder->sinks[i]))
			plan.wake_at = now;
		else
			plan.stalled = true;
	}
	return plan;
}

static void wake_pipes(struct recorder *recorder)
{
	for (size_t i = 0; i < recorder->manifest->stream_count; i++)
		recorder->lanes[i].behind |= recorder->source.streams[i].signals_input;
}

void drain(struct recorder *recorder)
{
	int64_t now = clock_ns(CLOCK_MONOTONIC), next_tick = now + TICK_NS;
	struct plan plan = { 0 };

	do {
		if (signals_take_input())
			wake_pipes(recorder);
		if (next_tick <= now + plan.slack) {
			tick(recorder, now);
			next_tick = now + TICK_NS;
		} else {
			sweep(recorder, now, now + plan.slack);
		}
		if (!drain_pump(recorder))
			break;
		now = clock_ns(CLOCK_MONOTONIC);
		check_for_stop(recorder, now);
		plan = make_plan(recorder, now, next_tick);
		if (plan.open && plan.wake_at > now) {
			drain_fail(recorder, signals_wait(recorder->engine, plan.wake_at - now,
							  plan.stalled));
			now = clock_ns(CLOCK_MONOTONIC);
			check_for_stop(recorder, now);
		}
	} while (plan.open);
	drain_stop(recorder, STOP_END_OF_INPUT);
}
