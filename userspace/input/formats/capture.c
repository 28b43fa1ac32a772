// SPDX-License-Identifier: GPL-2.0-only
/* A capture: a directory with a manifest, and the files of each stream that it names. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/message.h"
#include "base/scratch.h"
#include "input/formats/trace.h"
#include "input/packed.h"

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

/* Returns a descriptor or -errno, unreported. */
static int open_file(const struct input *input, const struct stream_path *file)
{
	int fd;

	if (input->packed)
		return packed_open_member(input->packed, input->path, file->name);
	fd = openat(input->fd, file->name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

static int stat_file(const struct input *input, const struct stream_path *file, struct stat *status)
{
	int fd, err;

	if (!input->packed)
		return fstatat(input->fd, file->name, status, AT_SYMLINK_NOFOLLOW) ? -errno : 0;
	fd = open_file(input, file);
	if (fd < 0)
		return fd;
	err = fstat(fd, status) ? -errno : 0;
	close(fd);
	return err;
}

/* A link could lead out of the directory. Gives -ENOENT unreported. */
static int64_t size_of(const struct input *input, const struct stream_path *file)
{
	struct stat status = { 0 };
	int err = stat_file(input, file, &status);

	if (err)
		return err == -ENOENT ? err : fail_errno(-err, "%s", file->path);
	if (!S_ISREG(status.st_mode))
		return fail(EINVAL, "%s: a capture holds regular files, and this is %s", file->path,
			    S_ISLNK(status.st_mode) ? "a symbolic link" : "not one");
	return status.st_size;
}

/* The files have the last word: a recorder may have been killed, or a copy cut short. */
static int check_stream(struct input *input, struct stream_info *stream)
{
	struct stream_path raw, clean;
	int64_t size, clean_size = -ENOENT;
	bool has_raw_file;
	int err;

	name_file(&raw, input, stream, ".raw");
	name_file(&clean, input, stream, ".clean");
	size = size_of(input, &raw);
	has_raw_file = size >= 0;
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
	if (stream->kind != STREAM_SCHED && stream->cleaned &&
	    ((uint64_t)size / sizeof(struct ft_record) != stream->counters.records ||
	     clean_size != size))
		stream_forget_cleaning(stream);
	input->size += size;
	err = trace_count_records(input, stream, raw.path, size, has_raw_file);
	/* Release 0.1.0 cleaned such a file out of step. */
	if (parts_stray_bytes(&stream->parts, stream_record_size(stream->kind)))
		stream_forget_cleaning(stream);
	return err;
}

static int open_capture(struct input *input, bool big_endian)
{
	struct manifest *manifest = &input->manifest;
	char path[PATH_MAX + sizeof(MANIFEST_NAME)];
	int err;

	snprintf(path, sizeof(path), "%s/" MANIFEST_NAME, input->path);
	err = input->packed ? manifest_read_file(manifest, input->fd, path) :
			      manifest_read(manifest, input->fd, input->path);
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
	fd = open_file(input, &file);
	/* The recorder was killed between writing the manifest and making this file. */
	if (fd == -ENOENT && !input->manifest.complete && !stream->counters.records)
		return scratch_open();
	return fd < 0 ? fail_errno(-fd, "%s", file.path) : fd;
}

const struct input_format capture_format = {
	.name = "capture",
	.description = "a capture",
	.is_whole_run = true,
	.open = open_capture,
	.open_stream = open_stream,
	TRACE_SAMPLES,
};
