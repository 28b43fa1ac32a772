// SPDX-License-Identifier: GPL-2.0-only
/*
 * Pairing follows the sanitizer's verdicts, so it sees what `stats` will. But the last record of a
 * quiet CPU has no verdict for a long time, and may be the very outlier that a user waits for.
 * Such records are paired ahead of theirs, and a sample that holds one is only a suspect.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "core/byte_order.h"
#include "record/watch.h"

#define RECORD_SIZE sizeof(struct ft_record)
#define BATCH 1024
#define CONTEXT_AFTER 4

/* The records from this index on happened after this time. */
struct milestone {
	uint64_t index;
	int64_t since;
};

struct watched_stream {
	struct watch *watch;
	struct sink *sink;
	struct pairing *pairing;
	uint64_t origin; /* the index at which the pairing began */
	uint64_t paired;
	uint64_t emitted_at_tick;
	uint64_t read;
	struct milestone passed, next; /* the pairing is between these */
	bool must_restart; /* a record that the pairing has had was marked */
	bool miscounted;
	bool has_marked_latencies; /* which are true all the same */
	struct tally tallies[FT_EVENT_IDS];
};

static void reread(const struct sink *sink, struct spool *spool, uint64_t index,
		   struct ft_record *records, size_t count)
{
	spool_reread(spool, index * RECORD_SIZE, records, count * RECORD_SIZE);
	if (sink->info->big_endian != FT_BIG_ENDIAN)
		ft_records_from_foreign(records, records, count);
}

/* Rule 3 has nothing to catch on preen's own probes, so its verdict does not count there. */
static bool is_true_latency(const struct sink *sink, const struct ft_record *record)
{
	return sink->info->own_probes && record->event == FT_RELEASE_LATENCY;
}

/* Those probes give each CPU its own stream, in which rule 2 moves nothing. */
static bool was_true_latency(struct sink *sink, uint64_t index, const struct ft_record *marked)
{
	struct ft_record raw;

	reread(sink, &sink->raw, index, &raw, 1);
	return is_original_of(&raw, marked) && is_true_latency(sink, &raw);
}

/* The clean records, with true latencies unmarked. */
static void fetch(const struct watched_stream *stream, uint64_t index, struct ft_record *records,
		  size_t count)
{
	reread(stream->sink, &stream->sink->clean, index, records, count);
	for (size_t i = 0; stream->has_marked_latencies && i < count; i++)
		if (records[i].event == FT_MARKED &&
		    was_true_latency(stream->sink, index + i, &records[i]))
			records[i].event = FT_RELEASE_LATENCY;
}

static void fetch_context(const struct watched_stream *stream, struct suspect *suspect)
{
	uint64_t end = MIN(suspect->sample.last + 1 + CONTEXT_AFTER, sink_emitted(stream->sink));

	suspect->context_count = MIN(end, SUSPECT_CONTEXT);
	suspect->context_index = end - suspect->context_count;
	fetch(stream, suspect->context_index, suspect->context, suspect->context_count);
}

/* In a stream of many CPUs, a silent one keeps everything after its last record unsettled. */
static bool is_final(const struct watched_stream *stream, const struct sample *sample)
{
	const struct sink *sink = stream->sink;

	if (sink->finished || sink->settled > sample->last)
		return true;
	for (uint64_t index = sample->last + 1; index-- > MAX(sink->settled, sample->first);) {
		struct ft_record record;

		fetch(stream, index, &record, 1);
		if ((record.cpu == sample->cpu || ft_pid(&record) == sample->pid) &&
		    !is_true_latency(sink, &record) &&
		    sanitizer_is_open(sink->sanitizer, index, &record))
			return false;
	}
	return true;
}

static int64_t happened_after(const struct watched_stream *stream, uint64_t index)
{
	return index < stream->next.index ? stream->passed.since : stream->next.since;
}

static void convict(struct watch *watch, const struct suspect *suspect)
{
	watch->hit = *suspect;
	watch->triggered = true;
	watch->suspect_count = 0;
}

static void check_bound(struct watched_stream *stream, const struct sample *sample,
			const struct bound *bound)
{
	struct watch *watch = stream->watch;
	double ns = sample_ns(sample, &watch->manifest->events, &watch->manifest->clock);
	struct suspect *suspect;

	if (bound->task && !job_watch_is_task(watch->jobs, bound->task, sample->pid))
		return;
	watch->has_applied[bound - watch->settings->bounds] = true;
	if (ns <= (double)bound->ns || watch->triggered)
		return;
	/* With so many undecided, the newest gives way to one that may be decided at once. */
	watch->suspect_count = MIN(watch->suspect_count, MAX_SUSPECTS - 1);
	suspect = &watch->suspects[watch->suspect_count++];
	*suspect = (struct suspect){ *sample, bound, ns, stream - watch->streams,
				     .found_at = clock_ns(CLOCK_MONOTONIC) };
	suspect->sample.first += stream->origin;
	suspect->sample.last += stream->origin;
	suspect->happened_after = happened_after(stream, suspect->sample.last);
	fetch_context(stream, suspect);
	if (is_final(stream, &suspect->sample))
		convict(watch, suspect);
}

static int take_samples(void *context, const struct sample *samples, size_t count)
{
	struct watched_stream *stream = context;
	const struct watch_settings *settings = stream->watch->settings;

	for (const struct sample *sample = samples; sample < samples + count; sample++) {
		struct tally *tally = &stream->tallies[sample->event];

		if (sample->verdict != VERDICT_KEPT)
			continue;
		tally->count++;
		tally->max = MAX(tally->max, sample->duration);
		for (size_t i = 0; i < settings->bound_count; i++)
			if (settings->bounds[i].event->id == sample->event)
				check_bound(stream, sample, &settings->bounds[i]);
	}
	return 0;
}

static void on_mark(void *context, uint64_t index)
{
	struct watched_stream *stream = context;
	struct watch *watch = stream->watch;
	size_t kept = 0;

	if (stream->sink->info->own_probes) {
		struct ft_record marked;

		reread(stream->sink, &stream->sink->clean, index, &marked, 1);
		if (was_true_latency(stream->sink, index, &marked)) {
			stream->has_marked_latencies = true;
			return;
		}
	}
	if (index >= stream->paired)
		return;
	stream->must_restart = stream->miscounted = true;
	for (size_t i = 0; i < watch->suspect_count; i++) {
		const struct suspect *suspect = &watch->suspects[i];

		if (&watch->streams[suspect->stream] != stream || index < suspect->sample.first ||
		    index > suspect->sample.last)
			watch->suspects[kept++] = *suspect;
	}
	watch->suspect_count = kept;
}

static int start_pairing(struct watched_stream *stream)
{
	const struct watch *watch = stream->watch;
	const struct pairing_settings settings = {
		.all_tasks = watch->settings->all_tasks,
		.ties_in_order = clock_allows_ties(&watch->manifest->clock),
		.max_tasks = PAIRING_ALL_PIDS,
	};

	stream->pairing = pairing_new(&watch->manifest->events, &settings, take_samples, stream);
	return stream->pairing ? 0 : fail_errno(ENOMEM, "%s", stream->sink->info->name);
}

static void judge_suspects(struct watched_stream *stream)
{
	struct watch *watch = stream->watch;

	for (size_t i = 0; i < watch->suspect_count; i++) {
		struct suspect *suspect = &watch->suspects[i];

		if (&watch->streams[suspect->stream] == stream &&
		    is_final(stream, &suspect->sample))
			convict(watch, suspect);
	}
}

static int pair_up_to(struct watched_stream *stream, uint64_t end)
{
	struct ft_record records[BATCH];
	int err = 0;

	if (stream->must_restart) {
		pairing_reset(stream->pairing);
		stream->origin = stream->paired;
		stream->must_restart = false;
	}
	judge_suspects(stream);
	while (!err && stream->paired < end) {
		size_t count = MIN(end - stream->paired, BATCH);

		fetch(stream, stream->paired, records, count);
		stream->paired += count;
		err = pairing_feed(stream->pairing, records, count);
	}
	return err;
}

static struct watched_stream *watched(struct watch *watch, size_t index)
{
	return watch->streams && watch->streams[index].sink->sanitizer ? &watch->streams[index] :
									 NULL;
}

int watch_advance(struct watch *watch, size_t index, int64_t since)
{
	struct watched_stream *stream = watched(watch, index);
	struct sink *sink;

	if (!stream)
		return 0;
	sink = stream->sink;
	if (stream->paired >= stream->next.index) {
		stream->passed = stream->next;
		stream->next = (struct milestone){ stream->read, since };
	}
	stream->read = sink->fed / RECORD_SIZE;
	return pair_up_to(stream, MAX(sink->settled, sink_oldest_held(sink)));
}

int watch_tick(struct watch *watch)
{
	int err = 0;

	for (size_t i = 0; i < watch->manifest->stream_count && !err; i++) {
		struct watched_stream *stream = watched(watch, i);

		if (!stream)
			continue;
		err = pair_up_to(stream, stream->emitted_at_tick);
		stream->emitted_at_tick = sink_emitted(stream->sink);
	}
	return err;
}

int watch_finish(struct watch *watch)
{
	int err = 0;

	for (size_t i = 0; i < watch->manifest->stream_count && !err; i++) {
		struct watched_stream *stream = watched(watch, i);

		if (!stream)
			continue;
		/* Now the clean file has every verdict. */
		if (stream->miscounted && stream->sink->clean.fd >= 0) {
			memset(stream->tallies, 0, sizeof(stream->tallies));
			stream->paired = 0;
			stream->must_restart = true;
		}
		err = pair_up_to(stream, sink_emitted(stream->sink)) ?:
			      pairing_finish(stream->pairing);
	}
	return err;
}

int watch_init(struct watch *watch, const struct watch_settings *settings,
	       const struct manifest *manifest, struct sink *sinks, const struct job_watch *jobs)
{
	int err = 0;

	*watch = (struct watch){ .settings = settings, .manifest = manifest, .jobs = jobs };
	if (!settings->tallies && !settings->has_rules)
		return 0;
	watch->streams = calloc(manifest->stream_count, sizeof(*watch->streams));
	if (!watch->streams)
		return fail_errno(ENOMEM, "%zu streams", manifest->stream_count);
	for (size_t i = 0; i < manifest->stream_count && !err; i++) {
		watch->streams[i].watch = watch;
		watch->streams[i].sink = &sinks[i];
		sinks[i].on_mark = on_mark;
		sinks[i].mark_context = &watch->streams[i];
		if (manifest->streams[i].kind != STREAM_SCHED)
			err = start_pairing(&watch->streams[i]);
	}
	return err;
}

void watch_free(struct watch *watch)
{
	for (size_t i = 0; watch->streams && i < watch->manifest->stream_count; i++)
		pairing_free(watch->streams[i].pairing);
	free(watch->streams);
}

const struct suspect *watch_suspect(const struct watch *watch)
{
	if (watch->triggered)
		return &watch->hit;
	return watch->suspect_count ? &watch->suspects[0] : NULL;
}

int64_t watch_undecided_since(const struct watch *watch, int64_t now)
{
	int64_t since = watch->triggered ? suspect_began_after(&watch->hit) : now;

	for (size_t i = 0; i < watch->suspect_count; i++)
		since = MIN(since, suspect_began_after(&watch->suspects[i]));
	for (size_t i = 0; watch->settings->bound_count && i < watch->manifest->stream_count; i++) {
		const struct watched_stream *stream = &watch->streams[i];

		if (stream->paired < stream->read)
			since = MIN(since, happened_after(stream, stream->paired));
	}
	return since;
}

struct tally watch_tally(const struct watch *watch, const struct event *event)
{
	struct tally total = { 0 };

	for (size_t i = 0; watch->streams && i < watch->manifest->stream_count; i++) {
		const struct tally *tally = &watch->streams[i].tallies[event->id];

		total.count += tally->count;
		total.max = MAX(total.max, tally->max);
	}
	return total;
}
