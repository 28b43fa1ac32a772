// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/message.h"
#include "cli/command.h"

extern const struct command *const commands_start[] __asm__("__start_preen_commands");
extern const struct command *const commands_end[] __asm__("__stop_preen_commands");

#define for_each_command(entry) \
	for (const struct command *const *entry = commands_start; entry != commands_end; entry++)

const char *argp_program_version = "preen " PREEN_VERSION;

struct choice {
	const struct command *command;
	int index; /* of its name in argv */
};

static const struct command *find_command(const char *name, bool drop_in)
{
	for_each_command(entry)
		if ((*entry)->drop_in == drop_in &&
		    (!strcmp((*entry)->name, name) ||
		     ((*entry)->older_name && !strcmp((*entry)->older_name, name))))
			return *entry;
	return NULL;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct choice *choice = state->input;

	if (key == ARGP_KEY_NO_ARGS)
		argp_state_help(state, stderr, ARGP_HELP_STD_HELP | ARGP_HELP_EXIT_ERR);
	if (key != ARGP_KEY_ARG)
		return ARGP_ERR_UNKNOWN;
	choice->command = find_command(arg, false);
	if (!choice->command)
		argp_error(state, "this build has no command '%s'", arg);
	choice->index = state->next - 1;
	state->next = state->argc;
	return 0;
}

static void choose_command(struct choice *choice, int argc, char **argv)
{
	struct argp_option options[commands_end - commands_start + 2];
	struct argp_option *option = options;
	const struct argp argp = {
		.options = options,
		.parser = parse_option,
		.args_doc = "COMMAND [ARGUMENT...]",
		.doc = "Record, clean and analyse the overheads of a real-time kernel.\v"
		       "`preen COMMAND --help' describes a command.",
	};

	*option++ = (struct argp_option){ .doc = "Commands:" };
	for_each_command(entry)
		if (!(*entry)->drop_in)
			*option++ = (struct argp_option){ .name = (*entry)->name,
							  .flags = OPTION_DOC | OPTION_NO_USAGE,
							  .doc = (*entry)->summary };
	*option = (struct argp_option){ 0 };
	argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, choice);
}

static void ignore_signal(int number)
{
}

/*
 * If a standard stream is closed, the next file to be opened would get its number, and its output.
 * An O_PATH descriptor takes the number, and reads and writes on it still fail.
 */
static void occupy_closed_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_PATH | O_CLOEXEC);
}

int main(int argc, char **argv)
{
	struct choice choice = { .command = find_command(program_invocation_short_name, true) };
	char title[64];
	int status;

	occupy_closed_streams();
	/* A file-size limit becomes EFBIG. Unlike SIG_IGN, a handler does not outlive exec. */
	signal(SIGXFSZ, ignore_signal);
	argp_err_exit_status = STATUS_USAGE;
	if (!choice.command) {
		choose_command(&choice, argc, argv);
		snprintf(title, sizeof(title), "preen %s", choice.command->name);
		argv[choice.index] = title;
	}
	argc -= choice.index;
	argv += choice.index;
	status = choice.command->run ? choice.command->run(argc, argv) :
				       run_on_inputs(choice.command, argc, argv);
	if ((fflush(stdout) || ferror(stdout)) && status == STATUS_OK)
		return status_of(fail_errno(errno ? errno : EIO, "standard output"));
	return status;
}
