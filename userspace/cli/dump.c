// SPDX-License-Identifier: GPL-2.0-only
#include "cli/command.h"
#include "render/dump_rows.h"

enum {
	OPTION_CLEAN = 0x300
};

static struct {
	enum table_format format;
	bool clean;
} args;

static const struct argp_option options[] = {
	{ "clean", OPTION_CLEAN, NULL, 0,
	  "Show the records as a clean file has them: in order, and rejected ones as MARKED", 0 },
	{ 0 },
};

static int dump(struct runs *runs)
{
	return dump_inputs(stdout, runs, args.format, args.clean ? VIEW_CLEAN : VIEW_RAW);
}

COMMAND(dump, .name = "dump", .summary = "Print every record",
	.argp = { .options = options,
		  .doc = "Print every record of captures, trace files and alog logs." },
	.plain = { { OPTION_CLEAN, .flag = &args.clean } },
	.shared = { { &table_argp, &args.format } }, .work = dump, .may_repeat = true);
