/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The options that several commands share, so that each is spelled and checked in one place. A bad
 * value ends the program with a usage error.
 */
#pragma once

#include <argp.h>

#include "input/run.h"

/* --clock-rate, --input-format and --event-table fill a struct input_options. */
extern const struct argp trace_options_argp;

/* --tasks and --keep-interrupted fill a struct sample_options. */
extern const struct argp filter_argp;
/* This one has --events as well. */
extern const struct argp sample_argp;
/* Those three, --by, --equalize and --seed fill a struct summary_options. */
extern const struct argp summary_argp;

/* --task, --cpus and --deadline fill a struct task_choice. */
extern const struct argp choice_argp;
/* This one has --deadline alone. */
extern const struct argp deadline_argp;

/* --format table|csv|json and --json fill an enum table_format. */
extern const struct argp table_argp;
/* This one also takes the formats latex and schedcat. */
extern const struct argp table_paper_argp;
/* This one has --format alone, for a command with a --json of its own. */
extern const struct argp table_format_argp;

/* If @err is set: "OPTION takes FORM, not 'ARG'". */
void option_require(struct argp_state *state, int err, const char *option, const char *form,
		    const char *arg);

/* The index of @arg, in any letter case, among @words, which end with NULL. */
size_t option_choose(struct argp_state *state, const char *option, const char *arg,
		     const char *const *words);

/* Returns whether the value of --tasks is "all" rather than "rt". */
bool option_all_tasks(struct argp_state *state, const char *arg);

/* Returns the N of --worst N. */
size_t parse_worst(const char *arg, struct argp_state *state);
/* Returns the N of --job N. */
uint32_t parse_job(const char *arg, struct argp_state *state);
