// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/message.h"
#include "base/output.h"
#include "capture/label.h"
#include "record/describe.h"
#include "record/destination.h"

static bool exists(int dir_fd, const char *name)
{
	struct stat status;

	return !fstatat(dir_fd, name, &status, AT_SYMLINK_NOFOLLOW);
}

int destination_check(const char *path)
{
	char manifest[PATH_MAX];

	snprintf(manifest, sizeof(manifest), "%s/" MANIFEST_NAME, path);
	if (exists(AT_FDCWD, manifest))
		return fail(EEXIST,
			    "%s: holds a capture already, and a capture is never overwritten",
			    path);
	return 0;
}

static bool is_loose(const struct destination *destination)
{
	return strcmp(destination->manifest_name, MANIFEST_NAME) != 0;
}

/* Scripts reuse names, and must go on working; the backup's name no longer matches *.bin. */
static int set_aside(const struct destination *destination, const char *name)
{
	char backup[PATH_MAX];
	unsigned int number = 0;

	if (!is_loose(destination) || !exists(destination->dir_fd, name))
		return 0;
	do
		snprintf(backup, sizeof(backup), "%s.~%u~", name, ++number);
	while (exists(destination->dir_fd, backup));
	if (renameat(destination->dir_fd, name, destination->dir_fd, backup))
		return fail_errno(errno, "%s: cannot set the earlier file aside", name);
	if (name == destination->manifest_name)
		note("the files of an earlier trace with this name now end in .~%u~", number);
	return 0;
}

static const char *name_of(const struct stream_file *file)
{
	return strrchr(file->path, '/') + 1;
}

static int create_file(struct destination *destination, struct stream_file *file,
		       const struct stream_info *info, const char *suffix)
{
	int err;

	if (asprintf(&file->path, "%s/%s%s", destination->path, info->name, suffix) < 0) {
		file->path = NULL;
		return fail_errno(ENOMEM, "%s", destination->path);
	}
	err = set_aside(destination, name_of(file));
	file->fd = err ?: output_create(destination->dir_fd, destination->path, name_of(file));
	return MIN(file->fd, 0);
}

static int write_manifest(void *context, const struct manifest *manifest)
{
	struct destination *destination = context;
	int err = manifest_write_as(manifest, destination->dir_fd, destination->path,
				    destination->manifest_name);

	destination->has_manifest |= !err;
	return err;
}

static int create_all(struct destination *destination, struct recorder *recorder)
{
	struct manifest *manifest = recorder->manifest;
	int err = 0;

	if (destination->dir_fd < 0)
		return destination->dir_fd;
	/* Keeps out a second recorder, and a `preen clean` that would replace files under us. */
	if (!is_loose(destination) && flock(destination->dir_fd, LOCK_EX | LOCK_NB) &&
	    errno == EWOULDBLOCK)
		return fail(EBUSY, "%s: another preen is writing there", destination->path);
	destination->files = calloc(manifest->stream_count, sizeof(*destination->files));
	if (!destination->files)
		return fail_errno(ENOMEM, "%s", destination->path);
	while (!err && destination->count < manifest->stream_count) {
		const struct stream_info *info = &manifest->streams[destination->count];
		struct stream_files *files = &destination->files[destination->count++];

		files->clean.fd = files->raw.fd = -1;
		err = create_file(destination, &files->raw, info, destination->raw_suffix);
		if (!err && info->kind != STREAM_SCHED && !is_loose(destination))
			err = create_file(destination, &files->clean, info, ".clean");
	}
	recorder->files = destination->files;
	recorder->save_manifest = write_manifest;
	recorder->destination = destination;
	describe_start(recorder);
	if (!err)
		err = set_aside(destination, destination->manifest_name);
	return err ?: write_manifest(destination, manifest);
}

int destination_create_capture(struct destination *destination, struct recorder *recorder,
			       const char *path)
{
	time_t now = time(NULL);
	char name[64];

	*destination = (struct destination){
		.made_directory = !path || !exists(AT_FDCWD, path),
		.raw_suffix = ".raw",
		.manifest_name = MANIFEST_NAME,
	};
	if (path) {
		snprintf(destination->path, sizeof(destination->path), "%s", path);
		destination->dir_fd = destination_check(path) ?: output_dir_open(path);
	} else {
		strftime(name, sizeof(name), "capture-%Y%m%d-%H%M%S", localtime(&now));
		destination->dir_fd = output_dir_create(name, destination->path);
	}
	return create_all(destination, recorder);
}

int destination_create_loose(struct destination *destination, struct recorder *recorder,
			     const char *name)
{
	*destination = (struct destination){
		.dir_fd = output_dir_open("."),
		.path = ".",
		.raw_suffix = ".bin",
	};
	snprintf(destination->manifest_name, sizeof(destination->manifest_name), "%s.json", name);
	return create_all(destination, recorder);
}

static void release_file(const struct destination *destination, struct stream_file *file, bool keep)
{
	if (file->fd >= 0 && !keep)
		unlinkat(destination->dir_fd, name_of(file), 0);
	if (file->fd >= 0)
		close(file->fd);
	free(file->path);
}

int destination_finish(struct destination *destination, struct recorder *recorder)
{
	int err;

	for (size_t i = 0; i < destination->count; i++) {
		if (is_loose(destination))
			label_write(destination->files[i].raw.fd, recorder->manifest,
				    &recorder->manifest->streams[i]);
		release_file(destination, &destination->files[i].raw, true);
		release_file(destination, &destination->files[i].clean,
			     recorder->manifest->streams[i].cleaned);
	}
	free(destination->files);
	describe_end(recorder);
	err = write_manifest(destination, recorder->manifest);
	recorder->manifest->complete &= !err;
	close(destination->dir_fd);
	return err;
}

void destination_discard(struct destination *destination)
{
	if (destination->dir_fd < 0)
		return;
	for (size_t i = 0; i < destination->count; i++) {
		release_file(destination, &destination->files[i].raw, false);
		release_file(destination, &destination->files[i].clean, false);
	}
	free(destination->files);
	if (destination->has_manifest)
		unlinkat(destination->dir_fd, destination->manifest_name, 0);
	close(destination->dir_fd);
	if (destination->made_directory)
		rmdir(destination->path);
}
