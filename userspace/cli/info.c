// SPDX-License-Identifier: GPL-2.0-only
#include "capture/loss.h"
#include "cli/command.h"
#include "input/census.h"
#include "input/unknown_ids.h"
#include "render/info.h"

static enum table_format format;

static int describe(struct runs *runs)
{
	int err = census_take(runs) ?: info_print(runs->inputs, runs->input_count, format);

	fflush(stdout);
	for (size_t i = 0; i < runs->input_count && !err; i++) {
		struct loss loss = loss_of(&runs->inputs[i].manifest);

		unknown_ids_note(&runs->inputs[i]);
		loss_note(&loss, runs->inputs[i].path, " while recording");
	}
	return err;
}

COMMAND(info, .name = "info", .summary = "Say what a capture or a file holds",
	.argp.doc =
		"Say what each capture or file is, how it was made, and what was lost or rejected.\v"
		"JSON is one object for each input, and CSV one row for each stream.",
	.shared = { { &table_argp, &format } }, .may_repeat = true, .work = describe);
