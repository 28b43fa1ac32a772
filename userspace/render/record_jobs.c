// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "render/record_jobs.h"

static struct excerpt name_of(const struct thread *thread)
{
	return text_excerpt(*thread->name ? thread->name : "a task");
}

void report_job_hit(const struct job_watch *watch)
{
	const struct job_hit *hit = &watch->hit;

	if (!hit->bound)
		return;
	fprintf(stderr, "\nThe job of %s (pid %u) released at %" PRId64, name_of(&hit->thread).text,
		hit->thread.pid, hit->job.release);
	if (hit->bound->is_miss)
		fprintf(stderr,
			hit->is_open ? " had not completed %s after its deadline.\n" :
				       " missed its deadline by %s.\n",
			format_duration((double)hit->ns).text);
	else
		fprintf(stderr, " had a %s of %s%.3f us, above %g us.\n",
			job_overhead_name(hit->bound->overhead), hit->is_open ? "at least " : "",
			(double)hit->ns / 1e3, (double)hit->bound->ns / 1e3);
}

static void note_idle_options(const struct recorder *recorder)
{
	const struct job_watch *watch = &recorder->jobs;
	const struct job_watch_settings *settings = watch->settings;
	const struct watch_settings *samples = &recorder->settings.watch;

	for (size_t i = 0; i < settings->choice.deadline_count; i++)
		if (!watch->has_matched[i])
			note("--deadline: no real-time task had the name or pid '%s'",
			     text_excerpt(settings->choice.deadlines[i].task).text);
	for (size_t i = 0; i < settings->bound_count; i++)
		if (!watch->has_applied[i])
			note("--stop-on: %s%s had no job%s",
			     settings->bounds[i].task ? "a task called " : "the real-time tasks",
			     text_excerpt(settings->bounds[i].task ?: "").text,
			     settings->bounds[i].is_miss ? " with a deadline" : "");
	for (size_t i = 0; i < samples->bound_count; i++)
		if (samples->bounds[i].task && !recorder->watch.has_applied[i])
			note("--stop-on: a task called %s had no sample of %s",
			     text_excerpt(samples->bounds[i].task).text,
			     samples->bounds[i].event->name);
}

void report_misses(const struct recorder *recorder)
{
	const struct job_watch *watch = &recorder->jobs;
	size_t late_tasks = 0;

	for (size_t utid = 0; utid < watch->tallies.count; utid++) {
		const struct thread *thread = &watch->feed.schedule.threads[utid];
		const struct miss_tally *tally = &watch->tallies.items[utid];

		if (tally->missed && late_tasks++ < MAX_LATE_TASKS)
			note("%s (pid %u) missed %" PRIu64 " of %" PRIu64 " deadlines, by up to %s",
			     name_of(thread).text, thread->pid, tally->missed, tally->jobs,
			     format_duration((double)tally->max_tardiness).text);
	}
	late_tasks += watch->late_exits - MIN(watch->late_exits, MAX_LATE_TASKS);
	if (late_tasks > MAX_LATE_TASKS)
		note("%zu more tasks missed deadlines; `preen jobs --summary' lists them",
		     late_tasks - MAX_LATE_TASKS);
	note_idle_options(recorder);
}
