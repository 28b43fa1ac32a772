/* SPDX-License-Identifier: GPL-2.0-only */
/* The arguments that every command with inputs shares. */
#ifndef PREEN_CLI_OPTIONS_INPUT_ARGS_H
#define PREEN_CLI_OPTIONS_INPUT_ARGS_H

#include <argp.h>

#include "input/run.h"

/* An argp child for INPUT..., --clock-rate, --input-format and --event-table, into a struct
 * input_args. */
extern const struct argp input_argp;
/* The options alone; its input is a struct input_options. */
extern const struct argp trace_options_argp;

#endif
