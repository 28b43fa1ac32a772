// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#include "base/common.h"
#include "base/message.h"
#include "base/scratch.h"
#include "capture/event_file.h"
#include "input/input_file.h"

struct stream_path {
	char path[PATH_MAX + NAME_MAX + 1];
	const char *name;
};

static void name_file(struct stream_path *file, const struct input *input,
		      const struct stream_info *stream, const char *ending)
{
	snprintf(file->path, sizeof(file->path), "%s/%s%s", input->path, stream->name, ending);
	file->name = basename(file->path);
}

/* A link could lead out of the directory. Gives -ENOENT unreported. */
static int64_t size_of(const struct input *input, const struct stream_path *file)
{
	struct stat status;

	if (fstatat(input->fd, file->name, &status, AT_SYMLINK_NOFOLLOW))
		return errno == ENOENT ? -ENOENT : fail_errno(errno, "%s", file->path);
	if (!S_ISREG(status.st_mode))
		return fail(EINVAL, "%s: a capture holds regular files, and this is %s", file->path,
			    S_ISLNK(status.st_mode) ? "a symbolic link" : "not one");
	return status.st_size;
}

/* The files have the last word: a recorder may have been killed, or a copy cut short. */
static int check_stream(struct input *input, struct stream_info *stream)
{
	uint64_t records, promised = stream->counters.records;
	struct stream_path raw, clean;
	int64_t size, clean_size = -ENOENT;

	name_file(&raw, input, stream, ".raw");
	name_file(&clean, input, stream, ".clean");
	size = size_of(input, &raw);
	if (stream->cleaned && stream->kind != STREAM_SCHED)
		clean_size = size_of(input, &clean);
	if (clean_size < 0 && clean_size != -ENOENT)
		return (int)clean_size;
	if (size == -ENOENT && clean_size >= 0)
		size = clean_size;
	if (size == -ENOENT && input->manifest.complete)
		return fail_errno(ENOENT, "%s", raw.path);
	if (size < 0 && size != -ENOENT)
		return (int)size;
	size = MAX(size, 0);
	records = input_count_records(raw.path, size, stream_record_size(stream->kind));
	if (records != promised && input->manifest.complete) {
		input_report_size(raw.path, stream, size);
		input->size_differs = true;
	}
	if (stream->kind != STREAM_SCHED && stream->cleaned &&
	    (records != promised || clean_size != size))
		stream_forget_cleaning(stream);
	stream->counters.records = records;
	input->size += size;
	return 0;
}

static int open_capture(struct input *input)
{
	struct manifest *manifest = &input->manifest;
	int err = manifest_read(manifest, input->fd, input->path);

	input->kind = INPUT_CAPTURE;
	input->has_manifest = true;
	for (size_t i = 0; !err && i < manifest->stream_count; i++)
		err = check_stream(input, &manifest->streams[i]);
	return err;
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
	if (input->kind == INPUT_TRACE && input->has_manifest && manifest->streams->cleaned)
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
	if (input->fd < 0 || fstat(input->fd, &status))
		err = fail_errno(errno, "%s", path);
	else if (S_ISDIR(status.st_mode))
		err = open_capture(input);
	else
		err = input_open_file(input, &status, options);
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
	alog_close(&input->alog);
	manifest_free(&input->manifest);
	if (input->fd >= 0)
		close(input->fd);
	input->fd = -1;
}

static int open_stream(const struct input *input, const struct stream_info *stream,
		       const char *ending)
{
	struct stream_path file;
	int fd;

	if (input->kind != INPUT_CAPTURE) {
		fd = fcntl(input->fd, F_DUPFD_CLOEXEC, 0);
		return fd < 0 ? fail_errno(errno, "%s", input->path) : fd;
	}
	name_file(&file, input, stream, ending);
	fd = openat(input->fd, file.name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	/* The recorder was killed between writing the manifest and making this file. */
	if (fd < 0 && errno == ENOENT && !input->manifest.complete && !stream->counters.records)
		return scratch_open();
	return fd < 0 ? fail_errno(errno, "%s", file.path) : fd;
}

int input_open_raw(const struct input *input, const struct stream_info *stream)
{
	return open_stream(input, stream, ".raw");
}

int input_open_clean(const struct input *input, const struct stream_info *stream)
{
	return open_stream(input, stream, ".clean");
}

const char *input_describe(const struct input *input)
{
	static const enum data_format formats[] = { [INPUT_TRACE] = DATA_OVERHEADS,
						    [INPUT_SAMPLES] = DATA_SAMPLES,
						    [INPUT_ALOG] = DATA_ALOG };

	if (input->kind == INPUT_CAPTURE)
		return "a capture";
	if (input->kind == INPUT_TRACE && input->manifest.streams[0].kind == STREAM_SCHED)
		return data_format_description(DATA_SCHED);
	return data_format_description(formats[input->kind]);
}
