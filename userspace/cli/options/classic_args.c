// SPDX-License-Identifier: GPL-2.0-only
#include "base/message.h"
#include "cli/options/classic_args.h"

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	if (key == ARGP_KEY_INIT)
		argp_err_exit_status = STATUS_FAILURE;
	else if (key == 'h')
		argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_option options[] = {
	{ NULL, 'h', NULL, 0, "The same as --help", -1 },
	{ 0 },
};

const struct argp classic_argp = { .options = options, .parser = parse_option };

static bool holds(const struct input *input, enum classic_files kind)
{
	const struct input_format *format = input->format;

	if (kind == SAMPLE_FILES)
		return format->is_timeless;
	if (input->is_directory)
		return kind == SCHEDULE_FILES && run_has_schedule(input->run);
	/* An empty file shows no kind. */
	return format->is_one_stream &&
	       (!input->size || (format->stream_kind == STREAM_SCHED) == (kind == SCHEDULE_FILES));
}

int require_files(const struct runs *runs, enum classic_files kind)
{
	static const char *const wanted[] = {
		[OVERHEAD_FILES] = "a file of overhead records",
		[SCHEDULE_FILES] = "a schedule",
		[SAMPLE_FILES] = "a file of float32 samples",
	};
	int err = runs->input_count ? 0 : fail(EINVAL, "name %s; -h tells how", wanted[kind]);

	for (size_t i = 0; i < runs->input_count && !err; i++)
		if (!holds(&runs->inputs[i], kind))
			err = fail(EINVAL, "%s: is %s, not %s", runs->inputs[i].path,
				   runs->inputs[i].format->description, wanted[kind]);
	return err;
}
