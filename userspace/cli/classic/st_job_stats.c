// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "base/message.h"
#include "base/units.h"
#include "cli/options/classic_args.h"
#include "input/one_schedule.h"
#include "render/classic/job_stats.h"

static struct {
	struct job_stats_request request;
	const char *period; /* its unit depends on -m, which may follow */
} args;

static const struct argp_option options[] = {
	{ NULL, 'r', NULL, 0, "Leave out jobs from before the task set's release", 0 },
	{ NULL, 'm', NULL, 0, "Give times in ms, not ns", 0 },
	{ NULL, 'p', "PID", 0, "Only the task with this pid", 0 },
	{ NULL, 'n', "NAME", 0, "Only tasks with this name", 0 },
	{ NULL, 't', "PERIOD", 0, "Only tasks with this period, in ns or with -m in ms", 0 },
	{ 0 },
};

static uint32_t parse_period(struct argp_state *state, const char *text, bool in_ms)
{
	double period = 0;
	int err = parse_number(text, &period);

	period = round(period * (in_ms ? 1e6 : 1));
	option_require(state, err || period < 1 || period > UINT32_MAX, "-t",
		       "a period of 1 ns to 4.29 s", text);
	return (uint32_t)period;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct job_stats_request *request = &args.request;
	uint64_t pid = 0;

	switch (key) {
	case 'p':
		option_require(state, parse_count(arg, INT32_MAX, &pid) || !pid, "-p", "a pid",
			       arg);
		request->pid = pid;
		return 0;
	case ARGP_KEY_END:
		if (args.period)
			request->period = parse_period(state, args.period, request->in_ms);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static int print_run(const struct run *run, const struct job_stats_request *request, bool is_first)
{
	struct task_set set;
	int err = task_set_read(&set, run, true);

	if (!err && request->from_system_release && !set.schedule.system_release)
		err = fail(ENODATA, "%s: has no release of the task set, which -r needs",
			   run->name);
	if (!err && is_first)
		print_job_stats_header();
	if (!err)
		err = print_job_stats(&set, request);
	if (!err)
		task_set_note_shortfalls(&set);
	task_set_free(&set);
	return err;
}

static int list_jobs(struct runs *runs)
{
	int err = require_files(runs, SCHEDULE_FILES) ?: runs_join_one_schedule(runs, NAMED_ANYHOW);

	for (size_t i = 0; i < runs->count && !err; i++)
		err = print_run(&runs->items[i], &args.request, i == 0);
	return err;
}

COMMAND(st_job_stats, .name = "st-job-stats", CLASSIC_NAME,
	.argp = { .options = options,
		  .parser = parse_option,
		  .args_doc = "FILE...",
		  .doc = "Print a line of CSV for each completed job in a schedule's sched_trace files." },
	.older_name = "st_job_stats",
	.plain = { { 'r', .flag = &args.request.from_system_release },
		   { 'm', .flag = &args.request.in_ms },
		   { 'n', .text = &args.request.name },
		   { 't', .text = &args.period } },
	.work = list_jobs);
