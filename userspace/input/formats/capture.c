// SPDX-License-Identifier: GPL-2.0-only
/* A capture: a directory with a manifest, and the files of each stream that it names. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/message.h"
#include "base/scratch.h"
#include "input/formats/trace.h"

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
		trace_report_size(raw.path, stream, size);
		input->size_differs = true;
	}
	if (stream->kind != STREAM_SCHED && stream->cleaned &&
	    (records != promised || clean_size != size))
		stream_forget_cleaning(stream);
	stream->counters.records = records;
	input->size += size;
	return 0;
}

static int open_capture(struct input *input, bool big_endian)
{
	struct manifest *manifest = &input->manifest;
	int err = manifest_read(manifest, input->fd, input->path);

	input->has_manifest = true;
	for (size_t i = 0; !err && i < manifest->stream_count; i++)
		err = check_stream(input, &manifest->streams[i]);
	return err;
}

static int open_stream(const struct input *input, const struct stream_info *stream, bool clean,
		       char path[PATH_MAX])
{
	struct stream_path file;
	int fd;

	name_file(&file, input, stream, clean ? ".clean" : ".raw");
	snprintf(path, PATH_MAX, "%.*s", PATH_MAX - 1, file.path);
	fd = openat(input->fd, file.name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	/* The recorder was killed between writing the manifest and making this file. */
	if (fd < 0 && errno == ENOENT && !input->manifest.complete && !stream->counters.records)
		return scratch_open();
	return fd < 0 ? fail_errno(errno, "%s", file.path) : fd;
}

const struct input_format capture_format = {
	.name = "capture",
	.description = "a capture",
	.is_whole_run = true,
	.open = open_capture,
	.open_stream = open_stream,
	TRACE_SAMPLES,
};
