// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>

#include "analyze/schedule/scan.h"
#include "base/message.h"
#include "cli/command.h"
#include "render/explain/explanation.h"

enum key {
	MISSED = 256,
	WORST,
	JOB,
};

static struct {
	enum table_format format;
	struct explain_request request;
	bool has_chosen;
	const struct input_options *input;
} args = { .request = { EXPLAIN_WORST, .number = 1 } };

static void note_shortfalls(const struct explanations *run)
{
	const struct schedule *schedule = &run->schedule;
	const char *name = run->run->name;

	schedule_note_damage(schedule, run->run);
	note_no_jobs(schedule, run->run);
	if (run->jobs.count ||
	    !(schedule->completed_jobs + schedule->stuck_jobs + schedule->unfinished_jobs))
		return;
	if (args.request.jobs == EXPLAIN_MISSED)
		note("%s: no job%s missed its deadline", name,
		     run->run->choice ? " that was asked for" : "");
	else if (args.request.jobs == EXPLAIN_WORST)
		note("%s: the chosen tasks and CPUs have no jobs", name);
}

static int explain(struct runs *runs)
{
	struct explanations *results = calloc(runs->count, sizeof(*results));
	size_t jobs = 0;
	int err = 0;

	if (!results)
		return fail(ENOMEM, "out of memory");
	args.request.looks_further = args.format == TABLE_ALIGNED;
	args.request.spares_cut_off = !args.has_chosen;
	for (size_t i = 0; i < runs->count && !err; i++) {
		err = explain_run(&results[i], &runs->items[i], &args.request);
		jobs += results[i].jobs.count;
	}
	if (!err && args.format == TABLE_ALIGNED)
		err = write_explanation_text(stdout, results, runs->count, args.input);
	else if (!err)
		err = write_explanation_rows(stdout, args.format, results, runs->count);
	fflush(stdout);
	if (!err)
		note_no_schedule(runs);
	for (size_t i = 0; i < runs->count; i++) {
		if (!err)
			note_shortfalls(&results[i]);
		explanations_free(&results[i]);
	}
	free(results);
	return !err && !jobs && args.request.jobs == EXPLAIN_JOB ?
		       fail_no_such_job(args.request.number) :
		       err;
}

static const struct argp_option options[] = {
	{ "missed", MISSED, NULL, 0, "Every job that missed its deadline", 0 },
	{ "worst", WORST, "N", 0, "The N longest jobs of each task (default 1)", 0 },
	{ "job", JOB, "N", 0, "The job with this number", 0 },
	{ 0 },
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	if (key == ARGP_KEY_END)
		args.input = &((struct input_args *)state->input)->options;
	if (key != MISSED && key != WORST && key != JOB)
		return ARGP_ERR_UNKNOWN;
	if (args.has_chosen)
		argp_error(state, "give only one of --missed, --worst and --job");
	args.has_chosen = true;
	if (key == WORST)
		args.request.number = parse_worst(arg, state);
	else if (key == JOB)
		args.request =
			(struct explain_request){ EXPLAIN_JOB, .number = parse_job(arg, state) };
	else
		args.request.jobs = EXPLAIN_MISSED;
	return 0;
}

COMMAND(explain, .name = "explain", .summary = "Say where a late job's time went",
	.argp = { .options = options,
		  .parser = parse_option,
		  .doc = "Split a job's response time into causes and culprits that add up to it.\v"
			 "By default, it explains each task's worst job. CSV and JSON give times in ns." },
	.reads_tasks = true, .shared = { { &table_argp, &args.format } }, .work = explain);
