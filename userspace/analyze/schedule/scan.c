// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "analyze/schedule/merge.h"
#include "analyze/schedule/scan.h"
#include "base/message.h"
#include "capture/loss.h"

static int feed(void *context, const struct st_record *record, uint32_t pid, int64_t time)
{
	return schedule_feed(context, record, pid, time);
}

int schedule_scan(struct schedule *schedule, const struct run *run,
		  const struct schedule_visitor *visitor, void *context)
{
	int err = schedule_begin(schedule, visitor, context);

	if (!err)
		err = schedule_merge(run, feed, schedule, &schedule->invalid_records);
	if (!err)
		err = schedule_finish(schedule);
	return err == -ENOMEM ? fail_errno(ENOMEM, "%s", run->name) : err;
}

void schedule_note_loss(const struct run *run, bool has_unfinished_jobs)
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
	loss_note(&loss, run->name,
		  " from the schedule while recording, so tasks and jobs may be missing");
}

void schedule_note_damage(const struct schedule *schedule, const struct run *run)
{
	schedule_note_loss(run, schedule->unfinished_jobs);
	if (schedule->invalid_records)
		note("%s: skipped %" PRIu64
		     " of the schedule's records, which have no known type or time",
		     run->name, schedule->invalid_records);
}

bool note_no_schedule(const struct runs *runs)
{
	array_for_each(run, runs)
		if (run_has_schedule(run))
			return false;
	note("no input holds a schedule: record with --sched, or give sched_trace files");
	return true;
}

void note_no_jobs(const struct schedule *schedule, const struct run *run)
{
	if (schedule->stock)
		note("%s: this schedule is from a stock kernel, which has no jobs; to see who ran, use the table sched of `preen sql', or `preen export --to perfetto'",
		     run->name);
}
