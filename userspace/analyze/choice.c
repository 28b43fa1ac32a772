// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "analyze/choice.h"
#include "analyze/samples/samples.h"
#include "analyze/schedule/roster.h"
#include "base/message.h"
#include "base/text.h"
#include "capture/manifest_deadlines.h"

#define FOUND 1

static int choose_in(struct run *run, const struct task_choice *wanted)
{
	const struct input *stored = run_schedule_input(run);
	struct task_choice choice = *wanted;
	int err = stored ? manifest_add_deadlines(&stored->manifest, stored->path, &choice) : 0;

	free(run->choice);
	run->choice = NULL;
	if (err || (!choice.task_count && !choice.deadline_count && !choice.has_cpus))
		return err;
	run->choice = malloc(sizeof(choice));
	if (!run->choice)
		return fail_errno(ENOMEM, "%s", run->name);
	*run->choice = choice;
	return choice.task_count || choice.deadline_count ? roster_read(run) : 0;
}

static int stop_at_first(void *context, const struct sample *samples, size_t count)
{
	return FOUND;
}

/* A pid that no schedule has can still be in overhead records. Returns FOUND if it is. */
static int find_in_samples(const struct run *run, const char *task)
{
	static const struct sample_options options = { .all_tasks = true };
	struct task_choice whole = *run->choice;
	int result = 0;

	*run->choice = (struct task_choice){ .tasks = { task }, .task_count = 1 };
	array_for_each(stream, &run->streams) {
		/* A scan that ends early must not overwrite the stream's counters. */
		struct stream_info info = *stream->info;

		if (!result && info.kind != STREAM_SCHED)
			result = samples_scan(&(struct sample_source){ stream->input, &info,
								       .options = &options },
					      &(struct sample_visitor){ .visit = stop_at_first },
					      NULL);
	}
	*run->choice = whole;
	return result;
}

static int check_task(const struct runs *runs, const char *task, bool may_be_in_samples)
{
	const char *hint = "; `preen sql -q \"select tid, name from thread\"' lists them";
	bool has_schedule = false;
	int result = 0;

	array_for_each(run, runs) {
		has_schedule |= run_has_schedule(run);
		if (schedule_has_task(&run->roster->schedule, task))
			return 0;
	}
	array_for_each(run, runs)
		if (!result && may_be_in_samples && task_pid(task) >= 0)
			result = find_in_samples(run, task);
	if (result)
		return result == FOUND ? 0 : result;
	if (!strcmp(task, "rt") || !strcmp(task, "all"))
		hint = "; rt and all go with --tasks";
	else if (!has_schedule)
		hint = "; names and jobs come from the schedule, which --sched records";
	return fail(ESRCH, "no task has the name or pid '%s'%s", text_excerpt(task).text, hint);
}

int runs_choose(const struct runs *runs, const struct task_choice *choice)
{
	int err = 0;

	array_for_each(run, runs)
		err = err ?: choose_in(run, choice);
	for (size_t i = 0; i < choice->task_count && !err; i++)
		err = check_task(runs, choice->tasks[i], true);
	for (size_t i = 0; i < choice->deadline_count && !err; i++)
		err = check_task(runs, choice->deadlines[i].task, false);
	return err;
}
