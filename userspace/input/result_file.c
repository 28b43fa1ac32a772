// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/message.h"
#include "input/packed.h"
#include "input/result_file.h"

#define SIGNED_BYTES 4096

static bool holds(const struct input *capture, const char *name, const char *suffix,
		  const struct stat *file)
{
	char path[PATH_MAX];
	struct stat status;

	snprintf(path, sizeof(path), "%s%s", name, suffix);
	return !fstatat(capture->fd, path, &status, 0) && same_file(&status, file);
}

static bool belongs_to(const struct input *input, const struct stat *file)
{
	const struct manifest *manifest = &input->manifest;
	struct stat status;

	if (input->packed)
		return same_file(&input->packed->status, file);
	if (!input->is_directory)
		return !fstat(input->fd, &status) && same_file(&status, file);
	for (size_t i = 0; i < manifest->stream_count; i++)
		if (holds(input, manifest->streams[i].name, ".raw", file) ||
		    holds(input, manifest->streams[i].name, ".clean", file))
			return true;
	return holds(input, MANIFEST_NAME, "", file);
}

static bool is_signed_at(int fd, off_t offset, const char *signature)
{
	char block[SIGNED_BYTES];
	ssize_t size = read_fully(fd, block, sizeof(block), offset);

	return !size || (size > 0 && memmem(block, size, signature, strlen(signature)));
}

static bool has_signature(const char *path, off_t size, const char *signature)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool found;

	if (fd < 0)
		return false;
	found = is_signed_at(fd, 0, signature) ||
		(size > SIGNED_BYTES && is_signed_at(fd, size - SIGNED_BYTES, signature));
	close(fd);
	return found;
}

static int check_replaceable(const char *path, const char *signature, const struct runs *runs)
{
	struct stat old;

	if (stat(path, &old) || !S_ISREG(old.st_mode))
		return 0;
	for (size_t i = 0; i < runs->input_count; i++)
		if (belongs_to(&runs->inputs[i], &old))
			return fail(EEXIST, "%s: is an input; choose another output", path);
	if (!has_signature(path, old.st_size, signature))
		return fail(EEXIST,
			    "%s: exists and holds something else; remove it or choose another name",
			    path);
	return 0;
}

int result_open(struct result_file *file, const char *path, const char *signature,
		const struct runs *runs)
{
	int err, fd;

	file->stream = stdout;
	if (!strcmp(path, "-"))
		return 0;
	err = check_replaceable(path, signature, runs);
	if (!err)
		err = output_begin(&file->output, path);
	if (err)
		return err;
	fd = fcntl(file->output.fd, F_DUPFD_CLOEXEC, 0);
	file->stream = fd < 0 ? NULL : fdopen(fd, "w");
	if (file->stream)
		return 0;
	err = fail_errno(errno, "%s", path);
	if (fd >= 0)
		close(fd);
	output_abandon(&file->output);
	return err;
}

int result_close(struct result_file *file, int err)
{
	if (file->stream == stdout)
		return err;
	if (!err && (fflush(file->stream) || ferror(file->stream)))
		err = fail_errno(errno ? errno : EIO, "%s", file->output.path);
	fclose(file->stream);
	return output_finish(&file->output, err);
}

bool has_extension(const char *path, const char *extension)
{
	const char *dot = strrchr(path, '.');

	return dot && !strcasecmp(dot, extension);
}
