/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that choose samples, and that group them. */
#ifndef PREEN_CLI_OPTIONS_SAMPLE_ARGS_H
#define PREEN_CLI_OPTIONS_SAMPLE_ARGS_H

#include <argp.h>

#include "analyze/stats/summary.h"

/* An argp child for --tasks, --keep-interrupted and --events, into a struct sample_options. */
extern const struct argp sample_argp;

/* Those and --by, --equalize and --seed, into a struct summary_options. */
extern const struct argp summary_argp;

/* Reads the N of --worst N. */
size_t parse_worst(const char *arg, struct argp_state *state);

#endif
