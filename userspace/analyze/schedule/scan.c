// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "analyze/schedule/scan.h"
#include "base/common.h"
#include "base/message.h"
#include "capture/loss.h"

static int feed(void *context, const struct st_record *record, uint32_t pid, int64_t time)
{
	return schedule_feed(context, record, pid, time);
}

/* A file that ends inside a record has lost its end, and any completions that were there. */
static bool is_cut_short(const struct input *input)
{
	return input->size_differs ||
	       (input->format->is_one_stream && input->size % input->format->record_size);
}

/* A job that hangs can leave the trace silent. The recorder notes how long it saw that last. */
static int64_t watched_until(const struct run *run)
{
	const struct input *input = run_schedule_input(run);

	if (!input || !input->is_directory)
		return 0;
	return json_integer_value(json_object_get(json_object_get(input->manifest.about, "trigger"),
						  "watched_until_ns"));
}

int schedule_begin_run(struct schedule *schedule, const struct run *run,
		       const struct schedule_visitor *visitor, void *context)
{
	int err = schedule_begin(schedule, visitor, context);

	schedule->watched_until = watched_until(run);
	schedule->choice = run->choice;
	schedule->roster = run->roster ? &run->roster->schedule : NULL;
	array_for_each(stream, &run->streams)
		if (stream->info->kind == STREAM_SCHED)
			schedule->lost_records |= stream_loss(stream->info) ||
						  stream->info->loss_possible ||
						  is_cut_short(stream->input);
	return err;
}

int schedule_scan_merger(struct schedule *schedule, const struct run *run, struct merger *merger,
			 const struct schedule_visitor *visitor, void *context)
{
	int err = schedule_begin_run(schedule, run, visitor, context);

	schedule->invalid_records = merger_invalid_records(merger);
	err = err ?: merger_run(merger, 0, feed, schedule) ?: schedule_finish(schedule);
	return err == -ENOMEM ? fail_errno(ENOMEM, "%s", run->name) : err;
}

int schedule_scan(struct schedule *schedule, const struct run *run,
		  const struct schedule_visitor *visitor, void *context)
{
	struct merger *merger;
	int err = merger_open(&merger, run);

	*schedule = (struct schedule){ 0 };
	err = err ?: schedule_scan_merger(schedule, run, merger, visitor, context);
	merger_close(merger);
	return err;
}

struct loss schedule_loss(const struct run *run, bool has_unfinished_jobs)
{
	struct loss loss = { 0 };

	array_for_each(stream, &run->streams) {
		struct stream_info info = *stream->info;

		/* Release 0.1.0 did not count LITMUS^RT's drops, but they leave such jobs. */
		info.loss_possible |= info.dropped < 0 && has_unfinished_jobs &&
				      manifest_says(&stream->input->manifest, "probe", "litmus");
		if (info.kind == STREAM_SCHED)
			loss_add(&loss, &stream->input->manifest, &info);
	}
	return loss;
}

void schedule_note_loss(const struct run *run, bool has_unfinished_jobs)
{
	struct loss loss = schedule_loss(run, has_unfinished_jobs);

	loss_note(&loss, run->name,
		  " from the schedule while recording, so tasks and jobs may be missing");
}

void schedule_note_jobs(const struct schedule *schedule, const struct run *run)
{
	uint64_t unlogged = MIN(schedule->unlogged_releases, schedule->missing_jobs);

	if (schedule->stock && schedule->missing_jobs)
		note("%s: periods that had no job, since their thread was still busy or had no budget: %" PRIu64
		     ". They count as missing",
		     run->name, schedule->missing_jobs);
	else if (schedule->missing_jobs > unlogged)
		note("%s: the job numbers show that records were lost; jobs with no release in the trace: %" PRIu64,
		     run->name, schedule->missing_jobs);
	else if (unlogged)
		note("%s: jobs that ran, but have no row since the kernel logged no release for them: %" PRIu64
		     ". It logs none when the job before is late, so they may have missed too",
		     run->name, unlogged);
	if (schedule->sleeping_jobs)
		note("%s: jobs that fell asleep and never woke: %" PRIu64
		     ". They count as unfinished: each is deadlocked, or was its thread's last",
		     run->name, schedule->sleeping_jobs);
	if (schedule->stuck_jobs)
		note("%s: jobs that never completed though the trace goes on past their deadlines: %" PRIu64
		     ". They count as missed, and have no response time",
		     run->name, schedule->stuck_jobs);
}

void schedule_note_damage(const struct schedule *schedule, const struct run *run)
{
	schedule_note_loss(run, schedule->unfinished_jobs);
	schedule_note_jobs(schedule, run);
	if (schedule->abandoned_jobs)
		note("%s: left out %" PRIu64
		     " jobs that a gap in the schedule's records cut short; others may lie in the gaps",
		     run->name, schedule->abandoned_jobs);
	if (schedule->invalid_records)
		note("%s: skipped %" PRIu64
		     " of the schedule's records, which have no known type or time",
		     run->name, schedule->invalid_records);
}

bool note_no_schedule(const struct runs *runs)
{
	bool has_schedule = false;

	array_for_each(run, runs) {
		has_schedule |= run_has_schedule(run);
		array_for_each(stream, &run->streams)
			if (stream->info->kind == STREAM_SCHED && stream->info->counters.records)
				return false;
	}
	if (has_schedule)
		note("the schedule is empty; on LITMUS^RT only real-time tasks appear in it");
	else
		note("no input holds a schedule: record with --sched, or give sched_trace files");
	return true;
}

void note_no_jobs(const struct schedule *schedule, const struct run *run)
{
	if (schedule->completed_jobs || schedule->unfinished_jobs || schedule->stuck_jobs ||
	    schedule->abandoned_jobs)
		return;
	if (schedule->stock)
		note("%s: no jobs, since %s; to see who ran, use the table sched of `preen sql', or `preen export --to perfetto'",
		     run->name,
		     schedule->has_facts ?
			     "no user thread under SCHED_FIFO, SCHED_RR or SCHED_DEADLINE was released" :
			     "this schedule of a stock kernel holds no timers, like all from release 0.1.0");
	else if (schedule->thread_count > 1)
		note("%s: no job is released in this schedule", run->name);
}
