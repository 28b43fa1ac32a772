// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/message.h"
#include "base/output.h"
#include "base/units.h"
#include "capture/event_file.h"
#include "cli/command.h"
#include "render/record_summary.h"
#include "record/drain.h"

/* Scripts rely on these, which are not preen's own. */
enum ftcat_status {
	FTCAT_FAILURE = 1,
	FTCAT_CANNOT_ENABLE = 2,
	FTCAT_CANNOT_CALIBRATE = 3,
};

enum {
	OPTION_CLEAN = 0x100
};

struct ftcat {
	struct source_request request;
	struct manifest manifest;
	struct recorder recorder;
	char **event_names;
	unsigned int *ids;
	bool calibrate, verbose, is_device;
	const char *pid_path;
	int pid_fd;
	const char *clean_path;
	struct output_file clean;
	struct stream_files files;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct ftcat *ftcat = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &ftcat->request.input;
		return 0;
	case 's':
		if (parse_size(arg, &ftcat->recorder.settings.max_size))
			argp_error(state, "-s takes a size such as 4096 or 1M, not '%s'", arg);
		return 0;
	case 'c':
		ftcat->calibrate = true;
		return 0;
	case 'v':
		ftcat->verbose = true;
		return 0;
	case 'p':
		ftcat->pid_path = arg;
		return 0;
	case OPTION_CLEAN:
		ftcat->clean_path = arg;
		return 0;
	case ARGP_KEY_ARGS:
		ftcat->request.paths = state->argv + state->next;
		ftcat->request.path_count = 1;
		ftcat->event_names = state->argv + state->next + 1;
		ftcat->request.id_count = state->argc - state->next - 1;
		return 0;
	case ARGP_KEY_NO_ARGS:
		argp_error(state, "no device named");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option options[] = {
	{ NULL, 's', "BYTES", 0, "Stop after this much", 0 },
	{ NULL, 'c', NULL, 0, "Calibrate the counters' offsets from each CPU in turn", 0 },
	{ NULL, 'v', NULL, 0, "Name each event on stderr as it is enabled", 0 },
	{ NULL, 'p', "FILE", 0, "Append the pid to FILE once every event is enabled", 0 },
	{ "clean", OPTION_CLEAN, "FILE", 0, "Also write the cleaned stream to FILE", 0 },
	{ 0 },
};

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.args_doc = "DEVICE [EVENT...]",
	.doc = "Copy a Feather-Trace device's records to standard output.\v"
	       "An EVENT is a full name (CXS_START) or a decimal id. SIGINT, SIGTERM, SIGHUP and "
	       "SIGUSR1 stop the tracing, and what is buffered is still copied.",
	.children = (const struct argp_child[]){ { .argp = &trace_options_argp }, { 0 } },
};

static int resolve_events(struct ftcat *ftcat)
{
	ftcat->ids = calloc(ftcat->request.id_count + 1, sizeof(*ftcat->ids));
	if (!ftcat->ids)
		return fail_errno(ENOMEM, "events");
	ftcat->request.ids = ftcat->ids;
	for (size_t i = 0; i < ftcat->request.id_count; i++) {
		const char *name = ftcat->event_names[i];
		uint64_t number;
		int id = parse_count(name, INT_MAX, &number) ?
				 event_record_id(&ftcat->manifest.events, name) :
				 (int)number;

		if (id < 0)
			return fail(
				EINVAL,
				"cannot enable '%s': an event is a decimal id or a full name such as CXS_START",
				name);
		ftcat->ids[i] = id;
		if (ftcat->verbose)
			fprintf(stderr, "Enabling %s (%d).\n", name, id);
	}
	return 0;
}

static bool is_same_file(const char *path, const struct stat *other)
{
	struct stat status;

	return !stat(path, &status) && S_ISREG(status.st_mode) && same_file(&status, other);
}

static int open_source(struct ftcat *ftcat)
{
	struct recorder_settings *settings = &ftcat->recorder.settings;
	const char *path = ftcat->request.paths[0];
	struct stat device, out;

	if (stat(path, &device))
		return fail_errno(errno, "%s", path);
	if (fstat(STDOUT_FILENO, &out))
		return fail_errno(errno, "standard output");
	if (is_same_file(path, &out) ||
	    (ftcat->clean_path &&
	     (is_same_file(ftcat->clean_path, &device) || is_same_file(ftcat->clean_path, &out))))
		return fail(EINVAL, "%s: the input and each output must be different files", path);
	ftcat->is_device = S_ISCHR(device.st_mode);
	/* From a device the sanitizer runs in any case, to count the loss. */
	settings->raw_only = ftcat->request.any_content = !ftcat->is_device && !ftcat->clean_path;
	settings->may_end = !ftcat->request.id_count;
	/* With one device there is nothing to batch, and a worker would only add wake-ups. */
	settings->io = "read";
	return recorder_open(&ftcat->recorder, ftcat->is_device ? &device_source : &replay_source,
			     &ftcat->request);
}

/*
 * After `>file`, a description of our own can write it directly, at a fraction of the cost. Not
 * if the messages go there too: they would land on the first records. Returns -1 otherwise.
 */
static int reopen_fresh_stdout(void)
{
	struct stat out;

	if (fstat(STDOUT_FILENO, &out) || !S_ISREG(out.st_mode) || out.st_size ||
	    (fcntl(STDOUT_FILENO, F_GETFL) & (O_ACCMODE | O_APPEND)) != O_WRONLY ||
	    is_same_file("/proc/self/fd/2", &out))
		return -1;
	return open("/proc/self/fd/1", O_WRONLY | O_CLOEXEC);
}

static int open_outputs(struct ftcat *ftcat)
{
	static char stdout_name[] = "standard output";
	int fd = reopen_fresh_stdout(), err;

	ftcat->files.raw = (struct stream_file){ fd < 0 ? STDOUT_FILENO : fd, stdout_name, fd < 0 };
	ftcat->recorder.files = &ftcat->files;
	if (ftcat->pid_path) {
		ftcat->pid_fd = output_append(ftcat->pid_path);
		if (ftcat->pid_fd < 0)
			return ftcat->pid_fd;
	}
	if (!ftcat->clean_path)
		return 0;
	err = output_begin(&ftcat->clean, ftcat->clean_path);
	if (!err)
		ftcat->files.clean =
			(struct stream_file){ ftcat->clean.fd, ftcat->clean.path, false };
	return err;
}

static int refuse_cleaning(const struct ftcat *ftcat)
{
	if (!ftcat->clean_path || ftcat->manifest.streams->kind != STREAM_SCHED)
		return 0;
	return fail(EINVAL, "%s: --clean does not apply to sched_trace records",
		    ftcat->request.paths[0]);
}

static void announce_stop(struct recorder *recorder, void *context)
{
	if (recorder->stop_reason)
		fprintf(stderr, "Disabling %zu events.\n",
			((struct ftcat *)context)->request.id_count);
}

static int copy(struct ftcat *ftcat)
{
	struct recorder *recorder = &ftcat->recorder;
	int err;

	if (ftcat->pid_path && dprintf(ftcat->pid_fd, "%d\n", getpid()) < 0)
		drain_fail(recorder, fail_errno(errno, "%s", ftcat->pid_path));
	err = recorder_run(recorder);
	/* Whatever the shell writes there next belongs after the records. */
	if (!ftcat->files.raw.is_stdout)
		lseek(STDOUT_FILENO, 0, SEEK_END);
	fprintf(stderr, "%s: %" PRIu64 " bytes read.\n", ftcat->request.paths[0], recorder->bytes);
	loss_note(&recorder->loss, "", "");
	if (ftcat->manifest.streams->cleaned) {
		ftcat->files.clean.fd = -1;
		return output_commit(&ftcat->clean) ?: err;
	}
	return err ?: refuse_cleaning(ftcat);
}

static int trace(struct ftcat *ftcat)
{
	if (event_file_load(&ftcat->manifest.events, ftcat->request.input.event_table))
		return FTCAT_FAILURE;
	if (resolve_events(ftcat))
		return FTCAT_CANNOT_ENABLE;
	if (open_source(ftcat) || refuse_cleaning(ftcat) || open_outputs(ftcat))
		return FTCAT_FAILURE;
	if (ftcat->calibrate && !ftcat->is_device) {
		note("%s: only a device can be calibrated", ftcat->request.paths[0]);
		return FTCAT_CANNOT_CALIBRATE;
	}
	if (ftcat->calibrate && device_source_calibrate(&ftcat->recorder.source))
		return FTCAT_CANNOT_CALIBRATE;
	if (ftcat->clean_path)
		manifest_note_unknown_rate(&ftcat->manifest);
	if (recorder_start(&ftcat->recorder))
		return FTCAT_CANNOT_ENABLE;
	return copy(ftcat) ? FTCAT_FAILURE : STATUS_OK;
}

static int run_ftcat(int argc, char **argv)
{
	struct ftcat ftcat = {
		.recorder = { .manifest = &ftcat.manifest,
			      .settings = { .show = announce_stop, .show_context = &ftcat } },
		.pid_fd = -1,
		.files.clean.fd = -1,
	};
	int status;

	argp_err_exit_status = FTCAT_FAILURE;
	argp_parse(&argp, argc, argv, 0, NULL, &ftcat);
	if (manifest_init(&ftcat.manifest))
		return FTCAT_FAILURE;
	status = trace(&ftcat);
	if (ftcat.files.clean.fd >= 0)
		output_abandon(&ftcat.clean);
	if (ftcat.pid_fd >= 0)
		close(ftcat.pid_fd);
	recorder_close(&ftcat.recorder);
	manifest_free(&ftcat.manifest);
	free(ftcat.ids);
	return status;
}

COMMAND(ftcat, .name = "ftcat", .drop_in = true, .run = run_ftcat);
