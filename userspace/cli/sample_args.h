/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that choose samples, and that group them. */
#ifndef PREEN_CLI_SAMPLE_ARGS_H
#define PREEN_CLI_SAMPLE_ARGS_H

#include <argp.h>

#include "analyze/summary.h"

/* An argp child for --tasks, --keep-interrupted and --events, into a struct sample_options. */
extern const struct argp sample_argp;

/* Those and --by, --equalize and --seed, into a struct summary_options. */
extern const struct argp summary_argp;

/* Reads the N of --worst N. */
size_t parse_worst(const char *arg, struct argp_state *state);

/* Whether another run would share the rows of the first; @pooled then has an input of each. */
bool find_pooled_runs(const struct summary_options *options, const struct input *inputs,
		      size_t count, const struct input *pooled[2]);

/* Unless --by was given, keeps the inputs of different runs apart. */
void group_by_input(struct summary_options *options, const struct input *inputs, size_t count);

#endif
