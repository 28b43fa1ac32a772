// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/common.h"
#include "base/files.h"
#include "base/message.h"
#include "base/scratch.h"
#include "input/folder.h"
#include "input/names.h"
#include "input/packed.h"

void location_close(struct location *location)
{
	free(location->path);
	if (location->fd >= 0)
		close(location->fd);
	packed_release(location->packed);
	*location = (struct location){ .fd = -1 };
}

void locations_free(struct locations *found)
{
	array_for_each(location, found)
		location_close(location);
	free(found->items);
}

/* Adds @location, with a path, a descriptor and a use of the packed file that are its own. */
static int add(struct locations *found, struct location location)
{
	const char *path = location.path;

	location.fd = fcntl(location.fd, F_DUPFD_CLOEXEC, 0);
	if (location.fd < 0)
		return fail_errno(errno, "%s", path);
	location.path = strdup(path);
	if (location.packed)
		location.packed->users++;
	if (location.path && !array_add(found, location))
		return 0;
	location_close(&location);
	return fail_errno(ENOMEM, "%s", path);
}

/* Something endless, such as /dev/zero or `yes`, is refused before it fills the disk. */
static int copy_pipe(const struct location *pipe, int to, bool check)
{
	char block[DETECT_BYTES];
	off_t copied = 0;
	ssize_t size;

	while ((size = read_fully(pipe->fd, block, sizeof(block), FILE_POSITION)) > 0) {
		int err;

		if (check) {
			struct data_type type = detect_data(pipe->path, block, size);

			check = !type.format && !type.is_packed;
			if (check && (!type.shapeless || copied >= (off_t)(16 * MIB)))
				return detect_refuse(pipe->path, &type);
		}
		err = write_fully(to, block, size, copied);
		if (err)
			return fail_errno(-err, "copying %s to " SCRATCH_NAME, pipe->path);
		copied += size;
	}
	return size ? fail_errno((int)-size, "%s", pipe->path) : 0;
}

static int spool(struct location *pipe, bool check)
{
	int fd, err;

	if (isatty(pipe->fd))
		return fail(EINVAL, "%s: is a terminal; name a file, or pipe one in", pipe->path);
	fd = scratch_open();
	if (fd < 0)
		return fd;
	err = copy_pipe(pipe, fd, check);
	close(pipe->fd);
	pipe->fd = fd;
	pipe->spooled = true;
	return err;
}

/* A folder with a manifest is a capture, whose other files are not inputs of their own. */
static int add_member(struct locations *found, struct location whole, const struct member *member)
{
	const char *name = basename(member->path);
	char folder[PATH_MAX];
	int manifest;

	if (strstr(member->path + strlen(whole.path), "/."))
		return 0;
	snprintf(folder, sizeof(folder), "%.*s", (int)(name - member->path - 1), member->path);
	whole.fd = member->fd;
	whole.is_directory = !strcmp(name, MANIFEST_NAME);
	whole.path = whole.is_directory ? folder : member->path;
	manifest = packed_open_member(whole.packed, folder, MANIFEST_NAME);
	if (manifest >= 0)
		close(manifest);
	return whole.is_directory || (manifest == -ENOENT && folder_may_hold_trace(name)) ?
		       add(found, whole) :
		       0;
}

/* An archive inside a directory is most likely a copy of it, and is left out. */
static int add_unpacked(struct locations *found, struct location file)
{
	size_t first = found->count;
	int err = 0;

	file.packed = packed_open(file.fd, file.path);
	if (!file.packed)
		return -EINVAL;
	if (!file.packed->has_names && file.packed->members.count) {
		file.fd = file.packed->members.items->fd;
		err = add(found, file);
	} else if (!file.is_listed) {
		array_for_each(member, &file.packed->members)
			err = err ?: add_member(found, file, member);
		err = err ?: folder_choose(found, first, file.path);
	}
	packed_release(file.packed);
	return err;
}

static int add_file(struct locations *found, const struct location *file)
{
	int is_packed = detect_packed(file->fd);

	if (is_packed < 0)
		return fail_errno(-is_packed, "%s", file->path);
	return is_packed ? add_unpacked(found, *file) : add(found, *file);
}

/* Whether the file is X.gz or the like, and X is there too. */
static bool is_needless_to_unpack(int dir_fd, const char *name)
{
	struct name_text plain = name_unpacked(name);

	return strcmp(plain.text, name) != 0 && !faccessat(dir_fd, plain.text, F_OK, 0);
}

static int add_entry(struct locations *found, const struct location *directory, const char *name)
{
	size_t length = strlen(directory->path);
	char path[PATH_MAX + NAME_MAX + 1];
	struct location file = { .path = path, .is_listed = true };
	struct stat status;
	int err;

	if (!folder_may_hold_trace(name) || is_needless_to_unpack(directory->fd, name))
		return 0;
	snprintf(path, sizeof(path), "%s%s%s", directory->path,
		 directory->path[length - 1] == '/' ? "" : "/", name);
	if (fstatat(directory->fd, name, &status, 0))
		return fail_errno(errno, "%s", path);
	if (!S_ISREG(status.st_mode))
		return 0;
	file.fd = openat(directory->fd, name, O_RDONLY | O_NOCTTY | O_CLOEXEC);
	if (file.fd < 0)
		return fail_errno(errno, "%s", path);
	err = add_file(found, &file);
	close(file.fd);
	return err;
}

static int add_directory(struct locations *found, struct location directory)
{
	size_t first = found->count;
	struct dirent **entries;
	int count, err = 0;

	directory.is_directory = true;
	if (!faccessat(directory.fd, MANIFEST_NAME, F_OK, AT_SYMLINK_NOFOLLOW) || errno != ENOENT)
		return add(found, directory);
	count = scandirat(directory.fd, ".", &entries, NULL, NULL);
	if (count < 0)
		return fail_errno(errno, "%s", directory.path);
	for (int i = 0; i < count; i++) {
		err = err ?: add_entry(found, &directory, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	return err ?: folder_choose(found, first, directory.path);
}

static int add_opened(struct locations *found, struct location *file, const struct stat *status,
		      const struct input_options *options)
{
	int err = 0;

	if (S_ISDIR(status->st_mode))
		return add_directory(found, *file);
	/* Reading such a device would take its records away from whoever is recording them. */
	if (S_ISCHR(status->st_mode) && !fnmatch("*litmus[/!]*_trace*", file->path, 0))
		return fail(EINVAL, "%s: is a trace device; `preen record' reads those",
			    file->path);
	if (!S_ISREG(status->st_mode) || (status->st_size && lseek(file->fd, 0, SEEK_CUR)))
		err = spool(file, !options->forced.format);
	return err ?: add_file(found, file);
}

int locate(struct locations *found, const char *path, const struct input_options *options)
{
	struct location file = { .path = (char *)path };
	struct stat status;
	int err;

	file.fd = strcmp(path, "-") ? open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC) :
				      fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	if (file.fd < 0)
		return fail_errno(errno, "%s", path);
	err = fstat(file.fd, &status) ? fail_errno(errno, "%s", path) :
					add_opened(found, &file, &status, options);
	close(file.fd);
	return err;
}
