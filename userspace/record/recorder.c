// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/files.h"
#include "base/message.h"
#include "base/units.h"
#include "record/drain.h"
#include "record/housekeeping.h"
#include "record/signals.h"

#define RING_BUDGET (24 * MIB)
#define SMALLEST_RING (16 * SPOOL_UNIT)
#define LARGEST_RING (3 * MIB)
#define LARGEST_DEFAULT_HISTORY (1024 * MIB)
#define DESCRIPTORS_PER_STREAM 3
#define OTHER_DESCRIPTORS 64

const char *stop_reason_name(enum stop_reason reason)
{
	static const char *const names[] = {
		[STOP_END_OF_INPUT] = "end of input",
		[STOP_DURATION] = "duration",
		[STOP_SIZE] = "size",
		[STOP_SIGNAL] = "signal",
		[STOP_COMMAND] = "end of command",
		[STOP_TRIGGER] = "stop-on",
		[STOP_ERROR] = "error",
	};

	return names[reason];
}

static size_t rings_size(const struct recorder *recorder)
{
	return 2 * recorder->manifest->stream_count * recorder->ring_size;
}

static int allocate_rings(struct recorder *recorder, size_t wanted)
{
	size_t count = 2 * recorder->manifest->stream_count;
	size_t size = wanted ?: MIN(RING_BUDGET / count, LARGEST_RING);
	char *rings = MAP_FAILED;

	recorder->ring_size = MAX(size - size % SPOOL_UNIT, SMALLEST_RING);
	if (recorder->ring_size <= SIZE_MAX / count)
		rings = mmap(NULL, rings_size(recorder), PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (rings == MAP_FAILED)
		return fail_errno(ENOMEM, "%zu buffers of %s", count,
				  format_size(recorder->ring_size).text);
	recorder->rings = rings;
	/* Huge pages make direct writes cheaper to set up. */
	madvise(rings, rings_size(recorder), MADV_HUGEPAGE);
	/* Touch every page now, so that no page fault of ours disturbs the traced machine. */
	if (recorder->source.streams->capacity)
		memset(rings, 0, rings_size(recorder));
	return 0;
}

static int reset_sink(struct recorder *recorder, size_t stream, bool unidentified)
{
	struct sink *sink = &recorder->sinks[stream];
	char *rings = recorder->rings + 2 * stream * recorder->ring_size;

	sink_free(sink);
	*sink = (struct sink){
		.info = &recorder->manifest->streams[stream],
		.clock = &recorder->manifest->clock,
		.unidentified = unidentified,
	};
	spool_init(&sink->raw, recorder->engine, rings, recorder->ring_size);
	spool_init(&sink->clean, recorder->engine, rings + recorder->ring_size,
		   recorder->ring_size);
	return unidentified || recorder->settings.raw_only ? 0 : sink_start_cleaning(sink);
}

static void attach_files(struct recorder *recorder)
{
	for (size_t i = 0; recorder->files && i < recorder->manifest->stream_count; i++) {
		const struct stream_files *files = &recorder->files[i];

		spool_attach(&recorder->sinks[i].raw, files->raw.fd, files->raw.path,
			     !files->raw.is_stdout);
		spool_attach(&recorder->sinks[i].clean, files->clean.fd, files->clean.path, true);
	}
}

static size_t history_size(const struct recorder_settings *settings)
{
	uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);

	return MIN(settings->max_size ?: MIN(memory / 4, LARGEST_DEFAULT_HISTORY), SIZE_MAX);
}

static int prepare_streams(struct recorder *recorder, size_t buffer_size)
{
	const struct recorder_settings *settings = &recorder->settings;
	size_t count = recorder->manifest->stream_count;
	int err;

	recorder->sinks = calloc(count, sizeof(*recorder->sinks));
	recorder->lanes = calloc(count, sizeof(*recorder->lanes));
	if (!recorder->sinks || !recorder->lanes)
		return fail_errno(ENOMEM, "%zu streams", count);
	/* Each stream has at most a read and two writes under way. */
	err = engine_open(&recorder->engine, settings->io, 3 * count + 1, &settings->housekeeping);
	if (!err)
		err = allocate_rings(recorder, buffer_size);
	for (size_t i = 0; i < count && !err; i++)
		err = reset_sink(recorder, i, recorder->source.streams[i].unidentified);
	if (!err && settings->keep_last_ns)
		err = history_init(&recorder->history, recorder->manifest, history_size(settings));
	if (!err)
		err = job_watch_init(&recorder->jobs, &settings->jobs, &recorder->source,
				     recorder->sinks);
	if (!err)
		err = watch_init(&recorder->watch, &settings->watch, recorder->manifest,
				 recorder->sinks, &recorder->jobs);
	return err;
}

static void take_anchor(struct recorder *recorder, unsigned int index)
{
	const struct source_ops *ops = recorder->source.ops;
	struct trace_clock *clock = &recorder->manifest->clock;

	if (ops->anchor && ops->anchor(&recorder->source, &clock->anchors[index]))
		clock->anchor_count = index + 1;
}

int recorder_open(struct recorder *recorder, const struct source_ops *source,
		  const struct source_request *request)
{
	struct recorder_settings *settings = &recorder->settings;
	int err = settings->command ? workload_prepare(&recorder->workload, settings->command) : 0;
	uint64_t descriptors = allow_many_files();
	size_t needed;

	signals_catch(settings->second_interrupt_kills);
	if (!err)
		err = source_open(&recorder->source, source, recorder->manifest, request);
	if (err)
		return err;
	needed = DESCRIPTORS_PER_STREAM * recorder->manifest->stream_count + OTHER_DESCRIPTORS;
	if (needed > descriptors)
		return fail(
			EMFILE,
			"%zu streams need %zu file descriptors, and the hard limit (ulimit -Hn) is %" PRIu64,
			recorder->manifest->stream_count, needed, descriptors);
	err = housekeeping_move(&settings->housekeeping, recorder->manifest);
	if (!err && source->prepare)
		err = source->prepare(&recorder->source);
	if (err)
		return err;
	take_anchor(recorder, 0);
	err = housekeeping_prioritize(settings->priority);
	return err ?: prepare_streams(recorder, request->buffer_size);
}

static double seconds(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

/* What has been used since the last call. io_uring's workers are our threads, and so count. */
static void measure_cost(struct recorder_cost *cost)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	cost->user_s = seconds(usage.ru_utime) - cost->user_s;
	cost->system_s = seconds(usage.ru_stime) - cost->system_s;
	cost->context_switches = usage.ru_nvcsw + usage.ru_nivcsw - cost->context_switches;
	cost->max_rss_bytes = (uint64_t)usage.ru_maxrss * KIB;
}

int recorder_start(struct recorder *recorder)
{
	int err;

	if (!recorder->settings.keep_last_ns)
		attach_files(recorder);
	recorder->memory_locked = housekeeping_lock_memory();
	err = recorder->source.ops->start(&recorder->source);
	if (err)
		return err;
	measure_cost(&recorder->cost);
	recorder->started_at = clock_ns(CLOCK_MONOTONIC);
	for (size_t i = 0; i < recorder->manifest->stream_count; i++) {
		const struct source_stream *stream = &recorder->source.streams[i];

		pace_init(&recorder->lanes[i].pace, MIN(stream->capacity, recorder->ring_size) / 2,
			  stream->longest_wait_ns, recorder->started_at);
		recorder->lanes[i].behind = true;
	}
	if (!signals_stop_request())
		workload_start(&recorder->workload);
	return 0;
}

static void count_loss(struct recorder *recorder)
{
	const struct source_ops *ops = recorder->source.ops;

	for (size_t i = 0; i < recorder->manifest->stream_count; i++) {
		struct stream_info *info = &recorder->manifest->streams[i];

		info->dropped = ops->dropped ? ops->dropped(&recorder->source, i) : -1;
		info->loss_possible &= info->dropped < 0;
	}
	recorder->loss = loss_of(recorder->manifest);
}

void recorder_count(struct recorder *recorder)
{
	for (size_t i = 0; i < recorder->manifest->stream_count; i++)
		sink_count(&recorder->sinks[i]);
	count_loss(recorder);
}

static void finish_sinks(struct recorder *recorder)
{
	for (size_t i = 0; i < recorder->manifest->stream_count; i++)
		drain_fail(recorder, sink_finish(&recorder->sinks[i]));
}

static bool all_written(const struct recorder *recorder)
{
	for (size_t i = 0; i < recorder->manifest->stream_count; i++)
		if (!sink_is_written(&recorder->sinks[i]))
			return false;
	return true;
}

static void sync_files(struct recorder *recorder)
{
	size_t count = recorder->manifest->stream_count;

	while (drain_pump(recorder) && !all_written(recorder))
		drain_fail(recorder, signals_wait(recorder->engine, TICK_NS, true));
	for (size_t i = 0; i < count; i++) {
		spool_start_sync(&recorder->sinks[i].raw);
		spool_start_sync(&recorder->sinks[i].clean);
	}
	for (size_t i = 0; i < count; i++) {
		spool_sync(&recorder->sinks[i].raw);
		spool_sync(&recorder->sinks[i].clean);
	}
	drain_pump(recorder);
	for (size_t i = 0; i < count; i++) {
		const struct sink *sink = &recorder->sinks[i];

		sink->info->cleaned = sink->sanitizer && sink->clean.fd >= 0 && sink->raw.fd >= 0;
	}
}

static int save_records(void *context, size_t stream, const void *data, size_t size)
{
	struct recorder *recorder = context;
	struct sink *sink = &recorder->sinks[stream];

	for (const char *rest = data; size;) {
		size_t part = MIN(size, sink_room(sink));

		memcpy(spool_at(&sink->raw, sink->raw.head), rest, part);
		sink_commit(sink, part);
		rest += part;
		size -= part;
		if (!drain_pump(recorder))
			return recorder->error;
		if (!sink_room(sink))
			drain_fail(recorder, signals_wait(recorder->engine, TICK_NS, true));
	}
	return 0;
}

/* The kept records go through fresh sinks, as if they were all that was ever recorded. */
static void save_history(struct recorder *recorder)
{
	struct history *history = &recorder->history;
	struct manifest *manifest = recorder->manifest;
	const struct watch *watch = &recorder->watch;
	int64_t end = MIN(watch->triggered ? suspect_began_after(&watch->hit) : INT64_MAX,
			  recorder->stopped_at);
	int64_t since;
	int err = 0;

	if (recorder->jobs.hit.bound)
		end = job_watch_undecided_since(&recorder->jobs, end);
	since = end - recorder->settings.keep_last_ns;

	for (size_t i = 0; i < manifest->stream_count && !err; i++)
		err = reset_sink(recorder, i, false);
	attach_files(recorder);
	drain_fail(recorder, err ?: history_replay(history, since, save_records, recorder));
	finish_sinks(recorder);
	if (history->has_anchor)
		manifest->clock.anchors[0] = history->anchor;
	since = MAX(since, MAX(history->forgotten_until, recorder->started_at));
	recorder->kept_ns = MAX(end - since, 0);
	recorder->kept_since = since;
}

/* With --keep-last, the manifest is to tell only of the loss inside the window. */
static void forget_earlier_loss(struct stream_info *info, const struct lane *lane,
				uint64_t lost_in_run, int64_t since)
{
	if (lane->last_full_at && lane->last_full_at < since) {
		info->dropped = MIN(info->dropped, 0);
		info->loss_possible = false;
	} else if (info->dropped > 0 && lost_in_run > info->counters.lost) {
		/* The earlier drops left their gaps outside the window. */
		info->dropped -=
			(int64_t)MIN(lost_in_run - info->counters.lost, (uint64_t)info->dropped);
	} else if (info->dropped > 0 && info->kind == STREAM_SCHED && lane->first_full_at < since) {
		/* A schedule has no gaps to say how many fell on either side. */
		info->dropped = -1;
		info->loss_possible = true;
	}
}

static void count_written(struct recorder *recorder)
{
	for (size_t i = 0; i < recorder->manifest->stream_count; i++) {
		struct stream_info *info = &recorder->manifest->streams[i];
		uint64_t lost_in_run = info->counters.lost;

		sink_count(&recorder->sinks[i]);
		forget_earlier_loss(info, &recorder->lanes[i], lost_in_run, recorder->kept_since);
	}
}

int recorder_run(struct recorder *recorder)
{
	forecast_open(&recorder->forecast);
	drain(recorder);
	forecast_close(&recorder->forecast);
	take_anchor(recorder, 1);
	finish_sinks(recorder);
	drain_fail(recorder, watch_finish(&recorder->watch));
	count_loss(recorder);
	drain_fail(recorder, job_watch_finish(&recorder->jobs));
	if (recorder_is_triggered(recorder))
		recorder->stop_reason = STOP_TRIGGER;
	recorder_count(recorder);
	if (recorder->settings.keep_last_ns && recorder->files)
		save_history(recorder);
	sync_files(recorder);
	measure_cost(&recorder->cost);
	if (recorder->source.ops->finish)
		recorder->source.ops->finish(&recorder->source);
	count_loss(recorder);
	count_written(recorder);
	return recorder->error ?: recorder->clean_error;
}

void recorder_close(struct recorder *recorder)
{
	if (recorder->engine)
		recorder->engine->ops->close(recorder->engine);
	watch_free(&recorder->watch);
	job_watch_free(&recorder->jobs);
	history_free(&recorder->history);
	for (size_t i = 0; recorder->sinks && i < recorder->manifest->stream_count; i++)
		sink_free(&recorder->sinks[i]);
	if (recorder->rings)
		munmap(recorder->rings, rings_size(recorder));
	free(recorder->sinks);
	free(recorder->lanes);
	source_close(&recorder->source);
	workload_finish(&recorder->workload, recorder->stop_reason == STOP_END_OF_INPUT);
}
