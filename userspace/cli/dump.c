// SPDX-License-Identifier: GPL-2.0-only
#include "cli/command.h"
#include "render/dump_rows.h"

enum {
	OPTION_CLEAN = 0x300
};

static struct {
	enum table_format format;
	enum stream_view view;
} args = { .view = VIEW_RAW };

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	if (key != OPTION_CLEAN)
		return ARGP_ERR_UNKNOWN;
	args.view = VIEW_CLEAN;
	return 0;
}

static const struct argp_option options[] = {
	{ "clean", OPTION_CLEAN, NULL, 0,
	  "Show the records as analysis sees them: in order, and rejected ones as MARKED", 0 },
	{ 0 },
};

static int dump(struct runs *runs)
{
	return dump_inputs(runs, args.format, args.view);
}

COMMAND(dump, .name = "dump", .summary = "Print every record",
	.argp = { .options = options,
		  .parser = parse_option,
		  .doc = "Print every record of captures, trace files and alog logs." },
	.shared = { { &table_argp, &args.format } }, .work = dump, .may_repeat = true);
