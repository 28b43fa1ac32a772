/* SPDX-License-Identifier: GPL-2.0-only */
/* The arguments that every command with inputs shares. */
#ifndef PREEN_CLI_OPTIONS_INPUT_ARGS_H
#define PREEN_CLI_OPTIONS_INPUT_ARGS_H

#include <argp.h>

#include "input/input.h"

struct input_args {
	struct input_options options;
	char **paths;
	size_t count;
	bool may_repeat; /* the command adds nothing up, so records may come twice */
};

/* An argp child for INPUT..., --clock-rate, --input-format and --event-table. */
extern const struct argp input_argp;
/* The options alone; its input is a struct input_options. */
extern const struct argp trace_options_argp;

/* Opens all or none, and returns an array of args->count; NULL, reported, on failure. */
struct input *inputs_open(const struct input_args *args);
void inputs_close(struct input *inputs, size_t count);

#endif
