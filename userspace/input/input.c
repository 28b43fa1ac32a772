// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <math.h>
#include <unistd.h>

#include "base/common.h"
#include "base/files.h"
#include "base/message.h"
#include "base/scratch.h"
#include "capture/event_file.h"
#include "input/formats/trace.h"

static int refuse(const struct input *input, const struct data_type *type)
{
	return fail(EINVAL, "%s: not a trace that preen reads: it looks like %s%s", input->path,
		    type->looks_like,
		    type->shapeless || type->ambiguous ? " (--input-format says what it is)" : "");
}

/* Something endless, such as /dev/zero or `yes`, is refused before it fills the disk. */
static int copy_pipe(struct input *input, int to, bool check)
{
	char block[DETECT_BYTES];
	ssize_t size;

	while ((size = read_fully(input->fd, block, sizeof(block), FILE_POSITION)) > 0) {
		int err;

		if (check) {
			struct data_type type = detect_data(input->path, block, size);

			check = !type.format;
			if (check && (!type.shapeless || input->size >= 16 * MIB))
				return refuse(input, &type);
		}
		err = write_fully(to, block, size, FILE_POSITION);
		if (err)
			return fail_errno(-err, "copying %s to " SCRATCH_NAME, input->path);
		input->size += size;
	}
	return size ? fail_errno((int)-size, "%s", input->path) : 0;
}

static int spool(struct input *input, bool check)
{
	int fd, err;

	if (isatty(input->fd))
		return fail(EINVAL, "%s: is a terminal; name a file, or pipe one in", input->path);
	fd = scratch_open();
	if (fd < 0)
		return fd;
	err = copy_pipe(input, fd, check);
	close(input->fd);
	input->fd = fd;
	input->spooled = true;
	return err;
}

static int open_by_content(struct input *input, const struct input_options *options)
{
	struct data_type type = options->forced;
	int err = options->forced_byte_order ? 0 : detect_file(input->path, input->fd, &type);

	if (err)
		return fail_errno(-err, "%s", input->path);
	if (!type.format)
		return refuse(input, &type);
	input->format = type.format;
	err = manifest_init(&input->manifest);
	input->manifest.complete = true;
	return err ?: type.format->open(input, type.big_endian);
}

static int open_file(struct input *input, const struct stat *status,
		     const struct input_options *options)
{
	int err = 0;

	/* Reading such a device would take its records away from whoever is recording them. */
	if (S_ISCHR(status->st_mode) && !fnmatch("*litmus[/!]*_trace*", input->path, 0))
		return fail(EINVAL, "%s: is a trace device; `preen record' reads those",
			    input->path);
	if (S_ISREG(status->st_mode) && status->st_size && !lseek(input->fd, 0, SEEK_CUR))
		input->size = status->st_size;
	else if (!S_ISREG(status->st_mode) || status->st_size)
		err = spool(input, !options->forced.format);
	if (!err)
		err = trace_open_described(input);
	return err || input->format ? err : open_by_content(input, options);
}

static int apply_clock_rate(struct input *input, double hz)
{
	struct manifest *manifest = &input->manifest;

	if (hz <= 0)
		return 0;
	if (manifest->clock.hz > 0) {
		if (fabs(hz / manifest->clock.hz - 1) > 1e-3)
			note("%s: keeps the clock rate in its manifest, %g MHz", input->path,
			     manifest->clock.hz / 1e6);
		return 0;
	}
	if (!input->is_directory && input->has_manifest && manifest->streams->cleaned)
		return fail(
			EINVAL,
			"%s: was cleaned without a clock rate, so it keeps implausible latencies; name its raw file instead",
			input->path);
	if (input->has_manifest)
		manifest_learn_rate(manifest, hz);
	else
		manifest->clock.hz = hz;
	return 0;
}

int input_open(struct input *input, const char *path, const struct input_options *options)
{
	struct stat status;
	int err;

	memset(input, 0, sizeof(*input));
	input->path = path;
	input->fd = strcmp(path, "-") ? open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC) :
					fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	if (input->fd < 0 || fstat(input->fd, &status)) {
		err = fail_errno(errno, "%s", path);
	} else if (S_ISDIR(status.st_mode)) {
		input->is_directory = true;
		input->format = &capture_format;
		err = capture_format.open(input, FT_BIG_ENDIAN);
	} else {
		err = open_file(input, &status, options);
	}
	if (!err)
		err = event_file_load(&input->manifest.events, options->event_table);
	if (!err)
		err = apply_clock_rate(input, options->clock_hz);
	if (err)
		input_close(input);
	return err;
}

void input_close(struct input *input)
{
	if (input->state)
		input->format->close(input);
	manifest_free(&input->manifest);
	if (input->fd >= 0)
		close(input->fd);
	input->fd = -1;
}
