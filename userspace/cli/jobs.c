// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "base/message.h"
#include "cli/command.h"
#include "render/job_tables.h"

enum key {
	SUMMARY = 256,
	BY,
};

static struct {
	enum table_format format;
	bool summary;
} args;

static int report_jobs(struct runs *runs)
{
	struct task_set *sets = calloc(runs->count, sizeof(*sets));
	int err = 0;

	if (!sets)
		return fail(ENOMEM, "out of memory");
	for (size_t i = 0; i < runs->count && !err; i++)
		err = task_set_read(&sets[i], &runs->items[i], !args.summary);
	if (!err)
		err = (args.summary ? write_tasks : write_jobs)(stdout, args.format, sets,
								runs->count);
	if (!err)
		note_no_schedule(runs);
	for (size_t i = 0; i < runs->count; i++) {
		if (!err)
			task_set_note_shortfalls(&sets[i]);
		task_set_free(&sets[i]);
	}
	free(sets);
	return err;
}

static const struct argp_option options[] = {
	{ "summary", SUMMARY, NULL, 0, "A row for each task, not for each job", 0 },
	{ "by", BY, "task", 0, "The same as --summary", 0 },
	{ 0 },
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	if (key != BY)
		return ARGP_ERR_UNKNOWN;
	option_choose(state, "--by", arg, (const char *const[]){ "task", NULL });
	args.summary = true;
	return 0;
}

COMMAND(jobs, .name = "jobs", .summary = "Show response times and deadline misses, job by job",
	.argp = { .options = options,
		  .parser = parse_option,
		  .doc = "Print the response time, lateness and preemptions of each completed job in a "
			 "LITMUS^RT schedule. Times are in ns." },
	.reads_tasks = true, .plain = { { SUMMARY, .flag = &args.summary } },
	.shared = { { &table_argp, &args.format } }, .work = report_jobs);
