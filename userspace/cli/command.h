/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A command is one file that ends with COMMAND(): linking it in is what makes it known. A process
 * runs one command once, so the file can keep the values of its options in a static variable.
 */
#pragma once

#include "cli/options/options.h"

enum exit_status {
	STATUS_OK = 0,
	STATUS_FAILURE = 1,
	STATUS_USAGE = 2,
	STATUS_ALARM = 3, /* a --stop-on hit, loss under --fail-on-loss, or a failed check */
};

/* A group of options from options.h, and the variable that it fills. */
struct shared_options {
	const struct argp *argp;
	void *values;
};

/* An option that needs no parser, since it only sets a flag or keeps its argument. */
struct plain_option {
	int key;
	bool *flag;
	const char **text;
};

#define MAX_SHARED_OPTIONS 3
#define MAX_PLAIN_OPTIONS 6

struct command {
	const char *name;
	const char *older_name; /* a second one, which few commands have */
	const char *summary; /* its line in `preen --help` */
	bool drop_in; /* run through a link of that name, not as `preen NAME` */
	int (*run)(int argc, char **argv); /* returns the exit status */

	/* A command that reads INPUT... can leave out run(), and give these to run_on_inputs(). */
	struct argp argp; /* its own options; the parser's state->input is the struct input_args */
	struct plain_option plain[MAX_PLAIN_OPTIONS]; /* among those of argp */
	struct shared_options shared[MAX_SHARED_OPTIONS];
	bool reads_tasks; /* it takes --task, --cpus and --deadline, and its runs obey them */
	bool may_repeat; /* as in struct input_args */
	int (*work)(struct runs *runs); /* returns 0, or a negative errno that it has reported */
};

/* Parses the arguments, opens the inputs, calls work() and closes them. Returns the exit status. */
int run_on_inputs(const struct command *command, int argc, char **argv);

#define COMMAND(id, ...)                                            \
	static const struct command id##_command = { __VA_ARGS__ }; \
	static const struct command *const id##_entry               \
		__attribute__((used, section("preen_commands"))) = &id##_command

static inline int status_of(int err)
{
	return err < 0 ? STATUS_FAILURE : STATUS_OK;
}
