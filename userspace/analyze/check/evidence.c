// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "analyze/check/evidence.h"
#include "analyze/choice.h"
#include "analyze/schedule/scan.h"

struct job_pass {
	struct job_evidence *jobs;
	int64_t first_unstarted; /* the release of the earliest job that never ran */
};

void evidence_free(struct evidence *evidence)
{
	if (evidence->has_summary)
		summary_free(&evidence->summary);
	*evidence =
		(struct evidence){ evidence->runs, evidence->choice, .options = evidence->options };
}

int evidence_turn_to(struct evidence *evidence, const char *task)
{
	struct task_choice choice = *evidence->choice;
	int err;

	if (evidence->is_open && !strcmp(task ?: "", evidence->task ?: ""))
		return 0;
	evidence_free(evidence);
	if (task) {
		choice.tasks[0] = task;
		choice.task_count = 1;
	}
	err = runs_choose(evidence->runs, &choice);
	evidence->is_open = true;
	evidence->task = task;
	evidence->lacks_task = err == -ESRCH;
	return evidence->lacks_task ? 0 : err;
}

static const char *doubt_of_input(const struct input *input)
{
	if (!input->manifest.complete)
		return "the capture is incomplete";
	return input->size_differs ? "the capture's files have changed in size" : NULL;
}

static const char *doubt_of_loss(struct loss loss)
{
	if (loss.records)
		return "records were lost";
	return loss.possible ? "records may have been lost" : NULL;
}

static const char *doubt_of_schedule(const struct run *run, const struct schedule *schedule)
{
	const char *doubt = run_has_schedule(run) ? NULL : "an input has no schedule";

	array_for_each(stream, &run->streams)
		if (stream->info->kind == STREAM_SCHED)
			doubt = doubt ?: doubt_of_input(stream->input);
	doubt = doubt ?: doubt_of_loss(schedule_loss(run, schedule->unfinished_jobs));
	if (!doubt && schedule->lost_records)
		return "the schedule is cut short";
	if (!doubt && schedule->invalid_records)
		return "the schedule has invalid records";
	if (!doubt && !schedule->stock && schedule->missing_jobs > schedule->unlogged_releases)
		return "the job numbers show that records were lost";
	return doubt;
}

static int take_job(void *context, const struct job *job)
{
	struct job_pass *pass = context;

	pass->jobs->with_deadline += job_has_deadline(job) && (job_completed(job) || job->stuck);
	pass->jobs->missed += job_missed(job);
	pass->jobs->stuck += job->stuck;
	if (!job_completed(job) && job->first_run == SCHEDULE_UNKNOWN)
		pass->first_unstarted = MIN(pass->first_unstarted, job->release);
	return 0;
}

/* What other threads lack casts no doubt on the chosen ones. */
static void weigh_absent_jobs(struct job_evidence *jobs, const struct schedule *schedule)
{
	for (size_t utid = 0; utid < schedule->thread_count; utid++) {
		const struct thread *thread = &schedule->threads[utid];

		if (schedule->choice &&
		    !choice_has_task(schedule->choice, thread->pid, thread->name))
			continue;
		jobs->missing += thread->missing_jobs;
		if (!jobs->doubt && thread->lacks_jobs)
			jobs->doubt = "gaps in the schedule cut jobs short";
		/* A stock kernel's missing jobs never ran, so the trace hides nothing of them. */
		if (!jobs->doubt && thread->missing_jobs && !schedule->stock)
			jobs->doubt = "some jobs have no release in the trace";
	}
}

int evidence_read_jobs(struct evidence *evidence)
{
	struct job_evidence *jobs = &evidence->jobs;
	int err = 0;

	for (size_t i = 0; i < evidence->runs->count && !evidence->has_jobs && !err; i++) {
		const struct run *run = &evidence->runs->items[i];
		struct schedule schedule;
		struct job_pass pass = { jobs, INT64_MAX };

		err = schedule_scan(&schedule, run, &(struct schedule_visitor){ .job = take_job },
				    &pass);
		jobs->longest_unstarted =
			MAX(jobs->longest_unstarted,
			    MAX(schedule.end, schedule.watched_until) - pass.first_unstarted);
		jobs->doubt = jobs->doubt ?: doubt_of_schedule(run, &schedule);
		weigh_absent_jobs(jobs, &schedule);
		if (!jobs->doubt && schedule.sleeping_jobs)
			jobs->doubt = "a job fell asleep and never woke";
		schedule_free(&schedule);
	}
	evidence->has_jobs = true;
	return err;
}

int evidence_read_samples(struct evidence *evidence)
{
	struct summary_options options = { .samples = evidence->options };

	if (evidence->has_summary)
		return 0;
	array_for_each(run, evidence->runs)
		if (run_has_schedule(run))
			options.samples.events = "all,WAKEUP,RESPONSE";
	evidence->has_summary = true;
	return summary_build(&evidence->summary, evidence->runs, &options);
}

/* As everywhere, a name matches in any letter case, and with - for _. */
static bool is_called(const char *overhead, const char *name)
{
	for (; *overhead; overhead++, name++)
		if (toupper((unsigned char)*overhead) != toupper((unsigned char)*name) &&
		    (*overhead != '_' || *name != '-'))
			return false;
	return !*name;
}

struct summary_row *evidence_row(const struct evidence *evidence, const char *name,
				 const char **doubt)
{
	const struct summary *summary = &evidence->summary;
	struct summary_row *found = NULL;

	for (size_t i = 0; i < summary->row_count; i++) {
		struct summary_row *row = summary->rows[i];

		if (!is_called(row->overhead, name) || !row->verdicts[VERDICT_KEPT])
			continue;
		if (found) {
			*doubt = "some inputs lack the clock's rate";
			return NULL;
		}
		found = row;
	}
	*doubt = found ? NULL : "no samples";
	return found;
}

/* Only in a capture does a stream say which CPU it is of, and which events it holds. */
static bool rests_on(const struct sample_source *source, const struct summary_row *row)
{
	const struct event *event = event_by_name(&source->input->manifest.events, row->overhead);
	const struct task_choice *choice = source->input->run->choice;
	const struct stream_info *stream = source->stream;

	if (!stream || !event)
		return false;
	if (!source->input->is_directory || stream->cpu < 0 ||
	    manifest_says(&source->input->manifest, "source", "replay") ||
	    manifest_says(&source->input->manifest, "source", "files"))
		return true;
	return stream->kind == event->stream && (!choice || choice_has_cpu(choice, stream->cpu));
}

static const char *doubt_of_stream(const struct sample_source *source,
				   const struct summary_row *row)
{
	const struct stream_info *stream = source->stream;
	const struct run *run = source->input->run;
	struct loss loss = { 0 };

	/* Which samples are a task's follows from the names in the schedule. */
	if (run->choice && run->choice->task_count)
		loss = schedule_loss(run, false);
	loss_add(&loss, &source->input->manifest, stream);
	if (manifest_unseen_events(&source->input->manifest))
		return "the kernel hid events from eBPF";
	if (stream->cleaned && !stream->counted)
		return "a clean file without its manifest hides its loss";
	if (row->order == FT_RELEASE_LATENCY && stream_latencies_left_out(stream))
		return "cleaning rejected samples as implausible";
	return doubt_of_input(source->input) ?: doubt_of_loss(loss);
}

const char *evidence_doubt(const struct evidence *evidence, const struct summary_row *row)
{
	const char *doubt = NULL;

	if (row_is_of_jobs(row))
		return evidence->jobs.doubt;
	array_for_each(source, &evidence->summary.sources)
		if (!doubt && rests_on(source, row))
			doubt = doubt_of_stream(source, row);
	return doubt;
}
