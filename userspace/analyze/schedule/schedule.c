// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analyze/schedule/jobs.h"
#include "analyze/schedule/schedule_merge.h"
#include "base/common.h"
#include "base/message.h"

#define SHORT_PIDS 65536
#define NO_SLICE SIZE_MAX
#define LOST_SLICE (-2) /* as a duration */

/* A dying task can run once more. Later than this, its pid is another task's. */
#define PID_REUSE_NS (100 * NS_PER_MS)
/* A task that keeps its CPU this long after a completion has gone on with its next job. */
#define NEXT_JOB_NS (100 * NS_PER_US)

/* What is remembered of a thread while its records pass. */
struct thread_progress {
	size_t last_slice;
	int64_t completed_at; /* during that slice; else SCHEDULE_UNKNOWN */
	uint32_t released_job;
	bool blocked;
	bool dead;
};

struct builder {
	struct schedule *schedule;
	unsigned int parts;
	const struct input *capture; /* of the record in hand */
	ARRAY_OF(struct thread_progress) progress; /* indexed by utid */
	size_t running[FT_MAX_CPUS];
	struct job_matcher matcher;
};

static int64_t add_thread(struct builder *builder, uint32_t pid)
{
	struct schedule *schedule = builder->schedule;
	uint32_t *newest = &schedule->newest_by_short_pid[pid % SHORT_PIDS];

	if (array_add(&builder->progress, (struct thread_progress){ .last_slice = NO_SLICE }) ||
	    array_add(&schedule->threads, (struct thread){ .first_seen = SCHEDULE_UNKNOWN,
							   .last_seen = SCHEDULE_UNKNOWN,
							   .capture = builder->capture,
							   .pid = pid,
							   .namesake = *newest }))
		return -ENOMEM;
	*newest = schedule->threads.count - 1;
	return *newest;
}

static inline int64_t thread_for(struct builder *builder, uint32_t pid, int64_t time)
{
	const struct thread *threads = builder->schedule->threads.items;
	uint32_t utid = builder->schedule->newest_by_short_pid[pid % SHORT_PIDS];

	while ((threads[utid].pid != pid || threads[utid].capture != builder->capture) && utid)
		utid = threads[utid].namesake;
	if (threads[utid].pid != pid ||
	    (builder->progress.items[utid].dead && time - threads[utid].last_seen > PID_REUSE_NS))
		return add_thread(builder, pid);
	return utid;
}

static int16_t priority_of(const struct st_record *record)
{
	return (int16_t)(st_is_stock(record) ? st_priority(record) : 0);
}

static void lose_running_slice(struct builder *builder, unsigned int cpu)
{
	if (builder->running[cpu] == NO_SLICE)
		return;
	builder->schedule->slices.items[builder->running[cpu]].duration = LOST_SLICE;
	builder->schedule->unmatched_switches++;
	builder->running[cpu] = NO_SLICE;
}

static int switch_to(struct builder *builder, uint32_t utid, const struct st_record *record)
{
	struct thread_progress *progress = &builder->progress.items[utid];
	struct schedule *schedule = builder->schedule;

	lose_running_slice(builder, record->cpu);
	progress->last_slice = builder->running[record->cpu] = schedule->slices.count;
	progress->completed_at = SCHEDULE_UNKNOWN;
	progress->blocked = false;
	return array_add(&schedule->slices, (struct slice){ .start = (int64_t)record->time,
							    .duration = SCHEDULE_UNKNOWN,
							    .utid = utid,
							    .job = record->job,
							    .priority = priority_of(record),
							    .cpu = record->cpu,
							    .end_state = ST_STATE_END });
}

static enum st_state end_state_of(const struct thread_progress *progress,
				  const struct st_record *away)
{
	bool completed = progress->completed_at != SCHEDULE_UNKNOWN;

	if (st_is_stock(away))
		return st_state(away);
	if (completed && progress->released_job == away->job &&
	    (int64_t)away->time - progress->completed_at > NEXT_JOB_NS)
		completed = false;
	return completed || progress->blocked ? ST_STATE_SLEEPING : ST_STATE_RUNNABLE;
}

static void switch_away(struct builder *builder, uint32_t utid, const struct st_record *record)
{
	struct slice *slice;

	if (builder->running[record->cpu] == NO_SLICE)
		return;
	slice = &builder->schedule->slices.items[builder->running[record->cpu]];
	if (slice->utid != utid) {
		lose_running_slice(builder, record->cpu);
		return;
	}
	slice->duration = (int64_t)record->time - slice->start;
	slice->end_state = end_state_of(&builder->progress.items[utid], record);
	builder->running[record->cpu] = NO_SLICE;
}

/* LITMUS^RT's plugins log a block or a completion before the SWITCH_AWAY, or after it. */
static void suspend(struct builder *builder, uint32_t utid, const struct st_record *record)
{
	struct thread_progress *progress = &builder->progress.items[utid];
	struct slice *slice;

	if (progress->last_slice == NO_SLICE || st_is_stock(record))
		return;
	slice = &builder->schedule->slices.items[progress->last_slice];
	if (slice->duration >= 0)
		slice->end_state = ST_STATE_SLEEPING;
	else if (record->type == ST_BLOCK)
		progress->blocked = true;
	else
		progress->completed_at = (int64_t)record->time;
}

static int follow_slices(struct builder *builder, uint32_t utid, const struct st_record *record)
{
	if (record->type == ST_SWITCH_TO)
		return switch_to(builder, utid, record);
	if (record->type == ST_SWITCH_AWAY)
		switch_away(builder, utid, record);
	else if (record->type == ST_BLOCK || record->type == ST_COMPLETION)
		suspend(builder, utid, record);
	else if (record->type == ST_RESUME)
		builder->progress.items[utid].blocked = false;
	else if (record->type == ST_RELEASE)
		builder->progress.items[utid].released_job = record->job;
	return 0;
}

static int describe_thread(struct builder *builder, const struct st_record *record, int64_t time)
{
	struct thread *thread;
	int64_t utid;

	/* Without the record behind it, a stock kernel's NAME has only part of a pid. */
	if (builder->schedule->stock && !time)
		return 0;
	utid = thread_for(builder, st_pid(time ? record + 1 : record), time);
	if (utid < 0)
		return (int)utid;
	thread = &builder->schedule->threads.items[utid];
	if (record->type == ST_NAME) {
		memcpy(thread->name, record->name, ST_NAME_SIZE);
	} else {
		thread->cost = record->param.cost;
		thread->period = record->param.period;
	}
	return 0;
}

static void sight_thread(struct builder *builder, uint32_t utid, const struct st_record *record)
{
	struct thread *thread = &builder->schedule->threads.items[utid];

	if (thread->first_seen == SCHEDULE_UNKNOWN)
		thread->first_seen = (int64_t)record->time;
	thread->last_seen = (int64_t)record->time;
	if (st_is_stock(record)) {
		thread->tgid = st_tgid(record);
		builder->progress.items[utid].dead =
			st_state(record) == ST_STATE_DEAD || st_state(record) == ST_STATE_ZOMBIE;
	}
}

static int take_record(struct builder *builder, const struct st_record *record, int64_t time)
{
	struct schedule *schedule = builder->schedule;
	int64_t utid;

	if (record->type <= ST_PARAM)
		return describe_thread(builder, record, time);
	utid = thread_for(builder, st_pid(record), time);
	if (utid < 0)
		return (int)utid;
	if (!schedule->end)
		schedule->start = time;
	schedule->end = time;
	sight_thread(builder, utid, record);
	if ((builder->parts & SCHEDULE_SLICES) && follow_slices(builder, utid, record))
		return -ENOMEM;
	if ((builder->parts & SCHEDULE_JOBS) && job_matcher_feed(&builder->matcher, utid, record))
		return -ENOMEM;
	if ((builder->parts & SCHEDULE_WAKEUPS) && record->type == ST_RESUME)
		return array_add(&schedule->wakeups,
				 (struct wakeup){ time, utid, priority_of(record), record->cpu });
	return 0;
}

static int prepare(struct builder *builder, const struct schedule_merge *merge)
{
	struct schedule *schedule = builder->schedule;

	schedule->stream_count = merge->lanes.count;
	schedule->stock = merge->stock;
	schedule->invalid_records = merge->invalid_records;
	for (size_t cpu = 0; cpu < FT_MAX_CPUS; cpu++)
		builder->running[cpu] = NO_SLICE;
	schedule->newest_by_short_pid = calloc(SHORT_PIDS, sizeof(uint32_t));
	if (!schedule->newest_by_short_pid)
		return fail(ENOMEM, "out of memory");
	if ((builder->parts & SCHEDULE_SLICES) &&
	    array_reserve(&schedule->slices, merge->type_counts[ST_SWITCH_TO]))
		return -ENOMEM;
	if ((builder->parts & SCHEDULE_JOBS) &&
	    array_reserve(&schedule->jobs, merge->type_counts[ST_RELEASE]))
		return -ENOMEM;
	return (int)add_thread(builder, 0);
}

static int take_all(struct builder *builder, struct schedule_merge *merge)
{
	struct merged_record batch[256];
	size_t count;
	int err = 0;

	while (!err && (count = schedule_merge_next(merge, batch, ARRAY_SIZE(batch))))
		for (size_t i = 0; i < count && !err; i++) {
			builder->capture = merged_capture(merge, &batch[i]);
			err = take_record(builder, batch[i].record, merged_time(&batch[i]));
		}
	return err;
}

static void remove_lost_slices(struct schedule *schedule)
{
	size_t kept = 0;

	array_for_each(slice, &schedule->slices)
		if (slice->duration != LOST_SLICE)
			schedule->slices.items[kept++] = *slice;
	schedule->slices.count = kept;
}

static void note_damage(const struct schedule *schedule, const struct input *inputs, size_t count)
{
	uint64_t lost = 0;

	for (const struct input *input = inputs; input < inputs + count; input++)
		for (size_t i = 0; i < input->manifest.stream_count; i++)
			if (input->manifest.streams[i].kind == STREAM_SCHED)
				lost += stream_loss(&input->manifest.streams[i]);
	if (lost)
		note("the schedule lost %" PRIu64 " of its records while recording, so it has gaps",
		     lost);
	if (schedule->invalid_records)
		note("skipped %" PRIu64
		     " of the schedule's records, which have no known type or time",
		     schedule->invalid_records);
}

int schedule_read_run(struct schedule *schedule, struct input *inputs, size_t count,
		      const struct input *run, unsigned int parts)
{
	struct builder builder = { .schedule = schedule,
				   .parts = parts,
				   .matcher.schedule = schedule };
	struct schedule_merge merge;
	int err;

	memset(schedule, 0, sizeof(*schedule));
	err = schedule_merge_open(&merge, inputs, count, run);
	if (!err)
		err = prepare(&builder, &merge);
	if (!err)
		err = take_all(&builder, &merge);
	schedule_merge_close(&merge);
	free(builder.progress.items);
	job_matcher_finish(&builder.matcher);
	if (schedule->unmatched_switches)
		remove_lost_slices(schedule);
	return err;
}

int schedule_read(struct schedule *schedule, struct input *inputs, size_t count, unsigned int parts)
{
	int err = schedule_read_run(schedule, inputs, count, NULL, parts);

	if (!err)
		note_damage(schedule, inputs, count);
	return err;
}

void schedule_free(struct schedule *schedule)
{
	free(schedule->threads.items);
	free(schedule->slices.items);
	free(schedule->jobs.items);
	free(schedule->wakeups.items);
	free(schedule->newest_by_short_pid);
	memset(schedule, 0, sizeof(*schedule));
}

bool schedule_note_absence(const struct schedule *schedule, unsigned int parts)
{
	if (!schedule->stream_count)
		note("no input holds a schedule: record with --sched, or give sched_trace files");
	else if ((parts & SCHEDULE_JOBS) && schedule->stock && !schedule->jobs.count)
		note("this schedule is from a stock kernel, which has no jobs; to see who ran, use the table sched of `preen sql', or `preen export --to perfetto'");
	else
		return false;
	return true;
}

int64_t schedule_find_thread(const struct schedule *schedule, const struct input *input,
			     uint16_t short_pid, int64_t time)
{
	int64_t found = short_pid ? SCHEDULE_UNKNOWN : 0, nearest = short_pid ? INT64_MAX : 0;

	for (uint32_t utid = schedule->newest_by_short_pid[short_pid]; utid;
	     utid = schedule->threads.items[utid].namesake) {
		const struct thread *thread = &schedule->threads.items[utid];
		int64_t distance = MAX(MAX(thread->first_seen - time, time - thread->last_seen), 0);

		if (thread->capture && input->kind == INPUT_CAPTURE && thread->capture != input)
			continue;
		if (distance <= nearest)
			found = distance < nearest ? (int64_t)utid : SCHEDULE_UNKNOWN;
		nearest = MIN(nearest, distance);
	}
	return found;
}
