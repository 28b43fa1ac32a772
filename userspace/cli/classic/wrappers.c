// SPDX-License-Identifier: GPL-2.0-only
/* ft-trace-overheads and st-trace-schedule: every device into the current directory. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/files.h"
#include "base/message.h"
#include "cli/command.h"
#include "render/record_summary.h"
#include "record/describe.h"
#include "record/destination.h"
#include "record/signals.h"

struct wrapper {
	const char *prefix;
	const char *name;
	bool awaits_signal;
	bool is_st_trace; /* the older tool, which has other arguments and file names */
	struct source_request request;
	struct manifest manifest;
	struct recorder recorder;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct wrapper *wrapper = state->input;

	if (key == 's') {
		wrapper->awaits_signal = true;
	} else if (key == ARGP_KEY_ARG && !wrapper->name) {
		wrapper->name = arg;
		if (wrapper->is_st_trace)
			state->next = state->argc;
	} else if (key == ARGP_KEY_NO_ARGS && !wrapper->is_st_trace) {
		argp_error(state, "the trace needs a name");
	} else {
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp argp = {
	.options =
		(const struct argp_option[]){
			{ NULL, 's', NULL, 0, "End on SIGUSR1 instead of Enter", 0 },
			{ 0 },
		},
	.parser = parse_option,
	.args_doc = "NAME",
	.doc = "Record every CPU's Feather-Trace device into .bin files in this directory.",
};

static void replace_by_dashes(char *text, const char *letters)
{
	while ((text = strpbrk(text, letters)))
		*text = '-';
}

/* $SHOWSCHED names a program that prints the scheduler. */
static int ask_showsched(char *name, size_t size)
{
	const char *command = getenv("SHOWSCHED");
	/* NOLINTNEXTLINE(cert-env33-c): running the user's command is the point */
	FILE *pipe = command && *command ? popen(command, "re") : NULL;
	bool answered = pipe && fgets(name, (int)size, pipe);

	if (pipe)
		pclose(pipe);
	if (!answered)
		return -ENOENT;
	name[strcspn(name, "\r\n")] = '\0';
	return *name ? 0 : -ENOENT;
}

static int make_base_name(const struct wrapper *wrapper, char *base, size_t size)
{
	char scheduler[NAME_MAX];
	struct utsname names;
	int length;

	if (ask_showsched(scheduler, sizeof(scheduler)) &&
	    active_plugin(scheduler, sizeof(scheduler)))
		snprintf(scheduler, sizeof(scheduler), "UNKNOWN");
	replace_by_dashes(scheduler, "_");
	uname(&names);
	if (wrapper->is_st_trace)
		length = snprintf(base, size, "st-%s", wrapper->name ?: "");
	else
		length = snprintf(base, size, "%s_host=%s_scheduler=%s_trace=%s", wrapper->prefix,
				  names.nodename, scheduler, wrapper->name);
	if (length >= (int)size)
		return fail_errno(ENAMETOOLONG, "%s", wrapper->name);
	replace_by_dashes(base, " /");
	return 0;
}

static void name_streams(struct wrapper *wrapper, const char *base)
{
	for (size_t i = 0; i < wrapper->manifest.stream_count; i++) {
		struct stream_info *info = &wrapper->manifest.streams[i];
		const char *key = info->kind == STREAM_MSG ? "_msg=" : "_cpu=";

		snprintf(info->name, sizeof(info->name), "%s%s%u", base,
			 wrapper->is_st_trace ? "-" : key, (unsigned char)MAX(info->cpu, 0));
	}
}

static bool is_this_program(const char *path)
{
	struct stat own, other;

	return !stat("/proc/self/exe", &own) && !stat(path, &other) && same_file(&own, &other);
}

/* Where a shell would find @command, or else @command itself. */
static const char *find_program(const char *command, char path[PATH_MAX])
{
	const char *directory = strchr(command, '/') ? NULL : getenv("PATH");

	while (directory && *directory) {
		int length = (int)strcspn(directory, ":");

		snprintf(path, PATH_MAX, "%.*s/%s", length, directory, command);
		if (!access(path, X_OK))
			return path;
		directory += length + (directory[length] == ':');
	}
	return command;
}

static void note_other_ftcat(void)
{
	const char *ftcat = getenv("FTCAT");
	char path[PATH_MAX];

	if (ftcat && *ftcat && !is_this_program(find_program(ftcat, path)))
		note("FTCAT names %s, which is not started: preen reads the devices itself", ftcat);
}

static void *await_enter(void *unused)
{
	char key;

	while (read(STDIN_FILENO, &key, 1) == 1 && key != '\n')
		;
	kill(getpid(), SIGUSR1);
	return NULL;
}

static void announce_stop(struct recorder *recorder, void *unused)
{
	if (recorder->stop_reason) {
		puts("Ending Trace...");
		fflush(stdout);
	}
}

static void announce_devices(const struct manifest *manifest)
{
	for (size_t i = 0; i < manifest->stream_count; i++) {
		const struct stream_info *info = &manifest->streams[i];

		if (info->kind == STREAM_SCHED)
			printf("CPU %d: %d > %s.bin [0]\n", MAX(info->cpu, 0), getpid(),
			       info->name);
		else
			printf("[II] Recording %s -> %s.bin\n", info->origin, info->name);
	}
}

static void announce_start(struct wrapper *wrapper)
{
	pthread_t listener;
	int err = wrapper->awaits_signal ? 0 : start_deaf_thread(&listener, await_enter, NULL);

	if (err)
		fail_errno(-err, "cannot wait for Enter; SIGUSR1 ends the trace");
	announce_devices(&wrapper->manifest);
	puts(wrapper->awaits_signal ? "Waiting for SIGUSR1 to end tracing..." :
				      "Press Enter to end tracing...");
	fflush(stdout);
}

static int trace(struct wrapper *wrapper)
{
	struct recorder *recorder = &wrapper->recorder;
	char base[STREAM_NAME_SIZE - sizeof("_msg=255")];
	struct destination destination;
	int err = make_base_name(wrapper, base, sizeof(base));

	if (!err)
		err = recorder_open(recorder, &device_source, &wrapper->request);
	if (err)
		return err;
	name_streams(wrapper, base);
	err = destination_create_loose(&destination, recorder, base) ?: recorder_start(recorder);
	if (err) {
		destination_discard(&destination);
		return err;
	}
	announce_start(wrapper);
	err = recorder_run(recorder);
	loss_note(&recorder->loss, "", "");
	report_emptiness(recorder);
	return destination_finish(&destination, recorder) ?: err;
}

static int run_wrapper(struct wrapper *wrapper, int argc, char **argv)
{
	int err;

	argp_err_exit_status = STATUS_FAILURE;
	argp_parse(&argp, argc, argv, wrapper->is_st_trace ? ARGP_IN_ORDER : 0, NULL, wrapper);
	note_other_ftcat();
	memset(&wrapper->request.cpus, 0xff, sizeof(wrapper->request.cpus));
	wrapper->recorder.manifest = &wrapper->manifest;
	wrapper->recorder.settings =
		(struct recorder_settings){ .io = "auto", .show = announce_stop };
	err = manifest_init(&wrapper->manifest);
	if (err)
		return status_of(err);
	err = trace(wrapper);
	recorder_close(&wrapper->recorder);
	manifest_free(&wrapper->manifest);
	return status_of(err);
}

static int trace_overheads(int argc, char **argv)
{
	static const enum ft_event events[] = {
		FT_SCHED,	FT_SCHED2,	     FT_CXS,
		FT_TICK,	FT_RELEASE,	     FT_XCALL,
		FT_SCHED_TIMER, FT_QUANTUM_BOUNDARY, FT_SEND_RESCHED,
		FT_SEND_XCALL,	FT_RELEASE_LATENCY,  FT_TIMER_LATENCY,
	};
	struct wrapper wrapper = {
		.prefix = "overheads",
		.request.kinds = { [STREAM_CPU] = true, [STREAM_MSG] = true },
	};

	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		wrapper.request.events.has[events[i]] = true;
	return run_wrapper(&wrapper, argc, argv);
}

static int trace_schedule(int argc, char **argv)
{
	const char *prefix = getenv("FTDEV");
	struct wrapper wrapper = {
		.prefix = "schedule",
		.is_st_trace = !strcmp(program_invocation_short_name, "st_trace"),
		.request = { .kinds[STREAM_SCHED] = true,
			     .sched_prefix = prefix && *prefix ? prefix : NULL },
	};

	return run_wrapper(&wrapper, argc, argv);
}

COMMAND(overheads, .name = "ft-trace-overheads", .drop_in = true, .run = trace_overheads);
COMMAND(schedule, .name = "st-trace-schedule", .older_name = "st_trace", .drop_in = true,
	.run = trace_schedule);
