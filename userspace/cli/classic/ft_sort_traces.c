// SPDX-License-Identifier: GPL-2.0-only
#include "cli/classic/ftsort.h"
#include "cli/options/classic_args.h"

static int sort_traces(struct runs *runs)
{
	int err = require_files(runs, OVERHEAD_FILES);

	for (size_t i = 0; i < runs->input_count && !err; i++) {
		printf("[%zu/%zu] Sorting %s\n", i + 1, runs->input_count, runs->inputs[i].path);
		fflush(stdout);
		err = ftsort_plainly(&runs->inputs[i]);
	}
	return err;
}

COMMAND(sort_traces, .name = "ft-sort-traces", CLASSIC_NAME,
	.argp = { .args_doc = "FILE...",
		  .doc = "Clean each overhead trace in place, as ftsort does without options." },
	.may_repeat = true, .work = sort_traces);
