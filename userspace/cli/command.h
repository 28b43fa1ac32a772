/* SPDX-License-Identifier: GPL-2.0-only */
/* A command is one file: linking it in is what makes it known. */
#ifndef PREEN_CLI_COMMAND_H
#define PREEN_CLI_COMMAND_H

#include <argp.h>
#include <stdbool.h>

enum exit_status {
	STATUS_OK = 0,
	STATUS_FAILURE = 1,
	STATUS_USAGE = 2,
	STATUS_ALARM = 3, /* a --stop-on hit, or loss under --fail-on-loss */
};

struct command {
	const char *name;
	const char *summary; /* its line in `preen --help` */
	bool drop_in; /* run through a link of that name, not as `preen NAME` */
	int (*run)(int argc, char **argv); /* returns the exit status */
};

#define COMMAND(id, ...)                                            \
	static const struct command id##_command = { __VA_ARGS__ }; \
	static const struct command *const id##_entry               \
		__attribute__((used, section("preen_commands"))) = &id##_command

static inline int status_of(int err)
{
	return err < 0 ? STATUS_FAILURE : STATUS_OK;
}

#endif
