// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "analyze/schedule/scan.h"
#include "cli/options/classic_args.h"
#include "input/one_schedule.h"
#include "render/classic/schedule_dump.h"

static struct {
	bool counts;
	bool finds_release;
	bool first_will_do;
} args;

static const struct argp_option options[] = {
	{ NULL, 'c', NULL, 0, "Begin with the number of records", 0 },
	{ NULL, 'r', NULL, 0, "Print only the time of the task set's release, if it has one", 0 },
	{ NULL, 'f', NULL, 0, "With -r, fall back on the time of the first record", 0 },
	{ 0 },
};

static void print_count(const struct runs *runs)
{
	uint64_t count = 0;

	array_for_each(run, runs)
		array_for_each(stream, &run->streams)
			if (stream->info->kind == STREAM_SCHED)
				count += stream->info->counters.records;
	printf("Loaded %" PRIu64 " events.\n", count);
}

static int print_release(const struct run *run)
{
	struct schedule schedule;
	int err = schedule_scan(&schedule, run, &(struct schedule_visitor){ 0 }, NULL);
	int64_t time = schedule.system_release ?: args.first_will_do ? schedule.start : 0;

	if (!err && time)
		printf("%6.2fms\n", (double)time / 1e6);
	schedule_free(&schedule);
	return err;
}

static int dump(struct runs *runs)
{
	int err = require_files(runs, SCHEDULE_FILES) ?: runs_join_one_schedule(runs, NAMED_ANYHOW);

	if (!err && args.counts)
		print_count(runs);
	array_for_each(run, runs)
		if (!err)
			err = args.finds_release ? print_release(run) : print_schedule_records(run);
	return err;
}

COMMAND(st_dump, .name = "st-dump", CLASSIC_NAME,
	.argp = { .options = options,
		  .args_doc = "FILE...",
		  .doc = "Print the records of a schedule's sched_trace files, in the order of time." },
	.older_name = "st_show",
	.plain = { { 'c', .flag = &args.counts },
		   { 'r', .flag = &args.finds_release },
		   { 'f', .flag = &args.first_will_do } },
	.work = dump);
