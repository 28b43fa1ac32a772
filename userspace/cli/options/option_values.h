/* SPDX-License-Identifier: GPL-2.0-only */
/* Values that the options of several commands take. Each exits on a usage error. */
#ifndef PREEN_CLI_OPTIONS_OPTION_VALUES_H
#define PREEN_CLI_OPTIONS_OPTION_VALUES_H

#include <argp.h>
#include <stdbool.h>
#include <stddef.h>

/* If @err is set: "OPTION takes FORM, not 'ARG'". */
void option_require(struct argp_state *state, int err, const char *option, const char *form,
		    const char *arg);

/* The index of @arg, in any letter case, among @words, which end with NULL. */
size_t option_choose(struct argp_state *state, const char *option, const char *arg,
		     const char *const *words);

/* --tasks rt|all */
bool option_all_tasks(struct argp_state *state, const char *arg);

#endif
