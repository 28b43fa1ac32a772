// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>

#include "base/message.h"
#include "cli/command.h"
#include "cli/options/input_args.h"
#include "render/job_tables.h"

enum key {
	SUMMARY = 256,
};

struct arguments {
	struct input_args inputs;
	enum table_format format;
	bool summary;
};

static void note_shortfalls(const struct task_set *set)
{
	const struct schedule *schedule = &set->schedule;

	schedule_note_damage(schedule, set->run);
	note_no_jobs(schedule, set->run);
	if (schedule->unfinished_jobs)
		note("%s: %" PRIu64 " of %" PRIu64 " jobs never completed in the trace",
		     set->run->name, schedule->unfinished_jobs,
		     schedule->unfinished_jobs + schedule->completed_jobs);
}

static int report_jobs(const struct runs *runs, const struct arguments *arguments)
{
	struct task_set *sets = calloc(runs->count, sizeof(*sets));
	int err = 0;

	if (!sets)
		return fail(ENOMEM, "out of memory");
	for (size_t i = 0; i < runs->count && !err; i++)
		err = task_set_read(&sets[i], &runs->items[i], !arguments->summary);
	if (!err)
		err = (arguments->summary ? write_tasks : write_jobs)(stdout, arguments->format,
								      sets, runs->count);
	if (!err)
		note_no_schedule(runs);
	for (size_t i = 0; i < runs->count; i++) {
		if (!err)
			note_shortfalls(&sets[i]);
		task_set_free(&sets[i]);
	}
	free(sets);
	return err;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct arguments *arguments = state->input;

	if (key == ARGP_KEY_INIT) {
		state->child_inputs[0] = &arguments->inputs;
		state->child_inputs[1] = &arguments->format;
	} else if (key == SUMMARY) {
		arguments->summary = true;
	} else {
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static int run(int argc, char **argv)
{
	static const struct argp_option options[] = {
		{ "summary", SUMMARY, NULL, 0, "A row for each task, not for each job", 0 },
		{ 0 },
	};
	static const struct argp_child children[] = { { .argp = &input_argp },
						      { .argp = &table_argp },
						      { 0 } };
	static const struct argp argp = {
		.options = options,
		.parser = parse_option,
		.doc = "Print the response time, lateness and preemptions of each completed job in a "
		       "LITMUS^RT schedule. Times are in ns.",
		.children = children,
	};
	struct arguments arguments = { 0 };
	struct runs runs;
	int err;

	argp_parse(&argp, argc, argv, 0, NULL, &arguments);
	err = runs_open(&runs, &arguments.inputs) ?: report_jobs(&runs, &arguments);
	runs_close(&runs);
	return status_of(err);
}

COMMAND(jobs, .name = "jobs", .summary = "Show response times and deadline misses, job by job",
	.run = run);
