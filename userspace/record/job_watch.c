// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "base/common.h"
#include "base/message.h"
#include "core/byte_order.h"
#include "core/rhythm.h"
#include "record/job_watch.h"

#define RECORD_SIZE sizeof(struct st_record)
#define BATCH 256
/* A record can be stamped before a read of its buffer, and be written only after it. */
#define WRITE_DELAY_NS (50 * NS_PER_MS)
/* How long past its bound --keep-last holds on to the release of a job whose fate is unknown. */
#define VERDICT_PATIENCE_NS (60 * NS_PER_S)
#define CONTEXT_JOBS (RHYTHM_SETTLING + 1)
#define NEVER INT64_MAX

struct job_lane {
	struct sched_lane order;
	uint64_t taken; /* bytes */
	int64_t complete_until;
	bool has_ended;
};

static bool is_schedule(const struct job_watch *watch, size_t stream)
{
	return watch->sinks[stream].info->kind == STREAM_SCHED &&
	       !watch->sinks[stream].unidentified;
}

static bool is_kernel(const struct job_watch *watch)
{
	return watch->source->streams->capacity;
}

static bool concerns(const struct job_watch *watch, const struct job_bound *bound,
		     const struct job *job)
{
	const struct thread *thread = &watch->feed.schedule.threads[job->utid];

	return !bound->task || task_matches(bound->task, thread->pid, thread->name);
}

/* From when on @job breaks @bound, unless it has got far enough by then. */
static int64_t limit_of(const struct job_watch *watch, const struct job_bound *bound,
			const struct job *job)
{
	if (!concerns(watch, bound, job))
		return NEVER;
	if (bound->is_miss)
		return job_has_deadline(job) ? job->deadline : NEVER;
	return job->release + MIN(bound->ns, NEVER - job->release);
}

/* Where a capture must begin to show @job. A stock kernel's period shows only in earlier jobs. */
static int64_t context_of(const struct job_watch *watch, const struct job *job)
{
	int64_t period = watch->feed.schedule.stock ? MAX(job->period, 0) : 0;

	return job->release - MIN(period, job->release / CONTEXT_JOBS) * CONTEXT_JOBS;
}

static void judge(struct job_watch *watch, const struct job_bound *bound, const struct job *job,
		  int64_t open_until)
{
	int64_t limit = limit_of(watch, bound, job);
	int64_t reached =
		!bound->is_miss && bound->overhead == JOB_WAKEUP ? job->first_run : job->completion;
	bool is_open = reached == SCHEDULE_UNKNOWN;

	watch->has_applied[bound - watch->settings->bounds] |= limit != NEVER;
	if (is_open)
		reached = open_until;
	if (watch->hit.bound || reached <= limit)
		return;
	watch->hit = (struct job_hit){ bound, *job, watch->feed.schedule.threads[job->utid],
				       reached - (bound->is_miss ? job->deadline : job->release),
				       is_open };
}

static int take_job(void *context, const struct job *job)
{
	struct job_watch *watch = context;
	const struct schedule *schedule = &watch->feed.schedule;
	int64_t open_until =
		job->stuck ? MAX(schedule->end, schedule->watched_until) : SCHEDULE_UNKNOWN;
	struct miss_tally *tally;

	for (size_t i = 0; i < watch->settings->bound_count; i++)
		judge(watch, &watch->settings->bounds[i], job, open_until);
	while (watch->tallies.count <= job->utid)
		if (array_add(&watch->tallies, (struct miss_tally){ 0 }))
			return -ENOMEM;
	tally = &watch->tallies.items[job->utid];
	tally->jobs += job_completed(job) || job_missed(job);
	if (job_missed(job)) {
		tally->missed++;
		tally->max_tardiness =
			MAX(tally->max_tardiness, MAX(job->completion, open_until) - job->deadline);
	}
	return 0;
}

static int look_at_open_job(void *context, const struct job *job, int64_t open_until)
{
	struct job_watch *watch = context;

	for (size_t i = 0; i < watch->settings->bound_count; i++) {
		const struct job_bound *bound = &watch->settings->bounds[i];
		int64_t limit = limit_of(watch, bound, job);

		judge(watch, bound, job, open_until);
		if (concerns(watch, bound, job) &&
		    watch->horizon - (limit == NEVER ? job->release : limit) < VERDICT_PATIENCE_NS)
			watch->needed_since = MIN(watch->needed_since, context_of(watch, job));
	}
	return 0;
}

static void match_deadlines(struct job_watch *watch, const struct thread *thread)
{
	const struct task_choice *choice = &watch->settings->choice;

	for (size_t i = 0; i < choice->deadline_count; i++)
		watch->has_matched[i] |=
			task_matches(choice->deadlines[i].task, thread->pid, thread->name);
}

static bool forget_thread(void *context, uint32_t utid)
{
	struct job_watch *watch = context;

	match_deadlines(watch, &watch->feed.schedule.threads[utid]);
	if (utid >= watch->tallies.count)
		return true;
	if (watch->tallies.items[utid].missed && watch->late_exits++ < MAX_LATE_TASKS)
		return false;
	watch->tallies.items[utid] = (struct miss_tally){ 0 };
	return true;
}

/* In a time namespace, the recorder's CLOCK_MONOTONIC is not the kernel's. */
static int64_t offset_from_kernel(struct source *source)
{
	struct clock_anchor anchor;

	if (!source->ops->anchor || !source->ops->anchor(source, &anchor))
		return 0;
	return clock_ns(CLOCK_MONOTONIC) - anchor.monotonic_ns;
}

static int reported(int err)
{
	return err ? fail_errno(-err, "following the jobs") : 0;
}

int job_watch_init(struct job_watch *watch, const struct job_watch_settings *settings,
		   struct source *source, const struct sink *sinks)
{
	bool may_have_schedule = false;
	int err;

	*watch = (struct job_watch){ settings, source, sinks, .needed_since = NEVER };
	for (size_t i = 0; i < source->manifest->stream_count; i++)
		may_have_schedule |= is_schedule(watch, i) || sinks[i].unidentified;
	if (!settings->is_wanted || !may_have_schedule)
		return 0;
	watch->lanes = calloc(source->manifest->stream_count, sizeof(*watch->lanes));
	err = watch->lanes ? sched_feed_begin(&watch->feed,
					      &(struct schedule_visitor){
						      .job = take_job, .forgets = forget_thread },
					      watch) :
			     -ENOMEM;
	watch->clock_offset = offset_from_kernel(source);
	watch->feed.schedule.choice = &settings->choice;
	return reported(err);
}

void job_watch_free(struct job_watch *watch)
{
	sched_feed_free(&watch->feed);
	free(watch->tallies.items);
	free(watch->lanes);
}

int job_watch_take(struct job_watch *watch, size_t stream, int64_t since, bool has_ended)
{
	struct st_record records[BATCH];
	const struct sink *sink;
	struct job_lane *lane;
	size_t count;
	int err = 0;

	if (!watch->lanes)
		return 0;
	sink = &watch->sinks[stream];
	lane = &watch->lanes[stream];
	while (!err && is_schedule(watch, stream) &&
	       (count = MIN(spool_span(&sink->raw, lane->taken, sink->raw.head) / RECORD_SIZE,
			    BATCH))) {
		const struct st_record *next =
			(const struct st_record *)spool_at(&sink->raw, lane->taken);

		if (sink->info->big_endian != FT_BIG_ENDIAN) {
			st_records_from_foreign(records, next, count);
			next = records;
		}
		err = sched_feed_add(&watch->feed, &lane->order, next, count);
		lane->taken += count * RECORD_SIZE;
	}
	lane->has_ended = has_ended;
	lane->complete_until = is_kernel(watch) ? since - watch->clock_offset - WRITE_DELAY_NS :
						  lane->order.latest - 1;
	return reported(err);
}

static bool is_open_schedule(const struct job_watch *watch, size_t stream)
{
	return is_schedule(watch, stream) && !watch->lanes[stream].has_ended;
}

bool job_watch_is_ahead(const struct job_watch *watch, size_t stream)
{
	const struct source_stream *streams = watch->source->streams;

	if (!watch->lanes || is_kernel(watch) || streams[stream].signals_input ||
	    !is_open_schedule(watch, stream))
		return false;
	for (size_t i = 0; i < watch->source->manifest->stream_count; i++)
		if (is_open_schedule(watch, i) && !streams[i].signals_input &&
		    watch->lanes[i].order.latest < watch->lanes[stream].order.latest)
			return true;
	return false;
}

static void note_loss(struct job_watch *watch)
{
	const struct source *source = watch->source;

	for (size_t i = 0; i < source->manifest->stream_count; i++)
		if (is_schedule(watch, i))
			watch->feed.schedule.lost_records |= watch->sinks[i].info->loss_possible ||
							     watch->sinks[i].info->dropped > 0;
}

/* Only a hit keeps watched_until, since the capture tells it to later commands only then. */
static int look_at_open_jobs(struct job_watch *watch)
{
	struct schedule *schedule = &watch->feed.schedule;
	int err;

	if (watch->hit.bound)
		return 0;
	note_loss(watch);
	schedule->watched_until = watch->horizon;
	err = schedule_peek(schedule, look_at_open_job);
	if (!watch->hit.bound)
		schedule->watched_until = 0;
	return err;
}

int job_watch_advance(struct job_watch *watch, int64_t now)
{
	int64_t horizon = NEVER;
	int err;

	for (size_t i = 0; watch->lanes && i < watch->source->manifest->stream_count; i++)
		if (is_open_schedule(watch, i) ||
		    (watch->sinks[i].unidentified && !watch->lanes[i].has_ended))
			horizon = MIN(horizon, watch->lanes[i].complete_until);
	if (horizon == NEVER || horizon <= watch->horizon)
		return 0;
	watch->horizon = horizon;
	/* A replay's records count as new. */
	if (!is_kernel(watch) && !watch->hit.bound)
		watch->clock_offset = now - horizon;
	err = sched_feed_until(&watch->feed, horizon);
	watch->needed_since = horizon;
	if (!err && watch->settings->bound_count)
		err = look_at_open_jobs(watch);
	return reported(err);
}

int job_watch_finish(struct job_watch *watch)
{
	struct schedule *schedule = &watch->feed.schedule;
	int err;

	if (!watch->lanes)
		return 0;
	note_loss(watch);
	err = sched_feed_until(&watch->feed, NEVER) ?: schedule_finish(schedule);
	for (size_t utid = 1; utid < schedule->thread_count; utid++)
		match_deadlines(watch, &schedule->threads[utid]);
	return reported(err);
}

int64_t job_watch_undecided_since(const struct job_watch *watch, int64_t now)
{
	int64_t release =
		watch->hit.bound ? context_of(watch, &watch->hit.job) : watch->needed_since;

	if (!watch->lanes || !watch->settings->bound_count || release == NEVER)
		return now;
	return MIN(release + watch->clock_offset, now);
}

bool job_watch_is_task(const struct job_watch *watch, const char *task, uint16_t short_pid)
{
	char name[ST_NAME_SIZE + 1] = "";

	if (watch->lanes)
		memcpy(name, watch->feed.names[short_pid], ST_NAME_SIZE);
	return task_pid(task) % 65536 == short_pid || task_matches(task, short_pid, name);
}
