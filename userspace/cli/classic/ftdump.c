// SPDX-License-Identifier: GPL-2.0-only
#include "cli/options/classic_args.h"
#include "render/classic/record_dump.h"

static int dump(struct runs *runs)
{
	int err = require_files(runs, OVERHEAD_FILES);

	for (size_t i = 0; i < runs->input_count && !err; i++)
		err = print_records(&runs->inputs[i]);
	return err;
}

COMMAND(ftdump, .name = "ftdump", CLASSIC_NAME,
	.argp = { .args_doc = "FILE...",
		  .doc = "Print each record of an overhead trace, as it stands in the file." },
	.may_repeat = true, .work = dump);
