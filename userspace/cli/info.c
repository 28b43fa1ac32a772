// SPDX-License-Identifier: GPL-2.0-only
#include "cli/command.h"
#include "cli/input_args.h"
#include "cli/stream_table.h"

static int run(int argc, char **argv)
{
	struct input_args args = { 0 };
	struct input *inputs;
	int err = 0;

	argp_parse(&input_argp, argc, argv, 0, NULL, &args);
	inputs = inputs_open(&args);
	if (!inputs)
		return STATUS_FAILURE;
	for (size_t i = 0; i < args.count && !err; i++) {
		const struct manifest *manifest = &inputs[i].manifest;

		printf("%s: %s%s\n", inputs[i].path, input_describe(&inputs[i]),
		       manifest->complete ? "" : ", incomplete");
		err = stream_table_print(stdout, TABLE_ALIGNED, manifest->streams,
					 manifest->stream_count);
	}
	inputs_close(inputs, args.count);
	return status_of(err);
}

COMMAND(info, .name = "info", .summary = "Say what a capture or a file holds", .run = run);
