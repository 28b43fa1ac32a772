// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/message.h"
#include "base/output.h"
#include "base/units.h"

#define MAX_LINKS 40

/* Under sudo, gives the file to the user who ran sudo. */
static int give_to_caller(int fd)
{
	const char *uid_text = getenv("SUDO_UID"), *gid_text = getenv("SUDO_GID");
	uint64_t uid, gid;

	if (geteuid() != 0 || !uid_text || !gid_text || parse_count(uid_text, UINT_MAX, &uid) ||
	    parse_count(gid_text, UINT_MAX, &gid))
		return 0;
	/* FAT and root-squashed NFS refuse owners, which is no reason to lose a recording. */
	if (fchownat(fd, "", uid, gid, AT_EMPTY_PATH) && errno != EPERM && errno != EINVAL)
		return -errno;
	return 0;
}

/* A link of root's, or our own, was not planted by someone with less privilege. */
static bool is_trusted(const struct stat *link)
{
	return link->st_uid == 0 || link->st_uid == geteuid();
}

static int open_component(int dir_fd, const char *name, bool create)
{
	int fd = openat(dir_fd, name, O_PATH | O_NOFOLLOW | O_CLOEXEC), err;
	bool made;

	if (fd >= 0 || errno != ENOENT || !create)
		return fd < 0 ? -errno : fd;
	made = mkdirat(dir_fd, name, 0777) == 0;
	if (!made && errno != EEXIST)
		return -errno;
	fd = openat(dir_fd, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	err = made ? give_to_caller(fd) : 0;
	if (err)
		close(fd);
	return err ? err : fd;
}

/* Replaces @rest, the path still to walk, by the link's target followed by @tail. */
static int splice_link(int link_fd, char rest[PATH_MAX], const char *tail)
{
	char joined[PATH_MAX];
	ssize_t length = readlinkat(link_fd, "", joined, sizeof(joined));

	if (length < 0)
		return -errno;
	if (length + strlen(tail) + 1 >= sizeof(joined))
		return -ENAMETOOLONG;
	snprintf(joined + length, sizeof(joined) - length, "/%s", tail);
	snprintf(rest, PATH_MAX, "%s", joined);
	return 0;
}

/* Opens a directory one name at a time, so that each link is checked as it is followed. */
static int walk(const char *path, bool create)
{
	char rest[PATH_MAX], *cursor = rest;
	int dir_fd, links = 0, err = 0;

	if (!*path || snprintf(rest, sizeof(rest), "%s", path) >= PATH_MAX)
		return *path ? -ENAMETOOLONG : -ENOENT;
	dir_fd = open_component(AT_FDCWD, *path == '/' ? "/" : ".", false);
	while (dir_fd >= 0 && !err && cursor) {
		bool from_root = cursor == rest && *rest == '/';
		const char *name = strsep(&cursor, "/");
		struct stat status;
		int fd;

		if (!*name && !from_root)
			continue;
		fd = open_component(dir_fd, from_root ? "/" : name, create);
		if (fd >= 0 && !fstat(fd, &status) && S_ISLNK(status.st_mode)) {
			err = is_trusted(&status) && ++links <= MAX_LINKS ?
				      splice_link(fd, rest, cursor ? cursor : "") :
				      -ELOOP;
			cursor = rest;
			close(fd);
		} else {
			close(dir_fd);
			dir_fd = fd;
		}
	}
	if (dir_fd < 0)
		return dir_fd;
	if (!err) {
		err = openat(dir_fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		err = err < 0 ? -errno : err;
	}
	close(dir_fd);
	return err;
}

static int open_directory(const char *path, bool create)
{
	int fd = walk(path, create);

	if (fd == -ELOOP)
		return fail(
			ELOOP,
			"%s: will not write through a symbolic link that loops or belongs to another user; name the real directory",
			path);
	return fd < 0 ? fail_errno(-fd, "%s", path) : fd;
}

int output_dir_open(const char *path)
{
	return open_directory(path, true);
}

int output_dir_create(const char *name, char path[PATH_MAX])
{
	int fd, err;

	snprintf(path, PATH_MAX, "%s", name);
	for (unsigned int number = 2; mkdir(path, 0777); number++) {
		if (errno != EEXIST)
			return fail_errno(errno, "%s", path);
		snprintf(path, PATH_MAX, "%s-%u", name, number);
	}
	fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	err = fd < 0 ? -errno : give_to_caller(fd);
	if (err && fd >= 0)
		close(fd);
	return err ? fail_errno(-err, "%s", path) : fd;
}

static int create_new(int dir_fd, const char *name)
{
	int fd = openat(dir_fd, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	int err = fd < 0 ? -errno : give_to_caller(fd);

	if (err && fd >= 0) {
		close(fd);
		unlinkat(dir_fd, name, 0);
	}
	return err ? err : fd;
}

int output_create(int dir_fd, const char *dir_path, const char *name)
{
	int fd = create_new(dir_fd, name);

	return fd < 0 ? fail_errno(-fd, "%s/%s", dir_path, name) : fd;
}

struct fd_path {
	char text[32];
};

static struct fd_path path_of(int fd)
{
	struct fd_path path;

	snprintf(path.text, sizeof(path.text), "/proc/self/fd/%d", fd);
	return path;
}

/* Gives the file a hidden name, creating it if need be. Returns its descriptor. */
static int name_temporary(struct output_file *file)
{
	int fd = -EEXIST;

	for (unsigned int attempt = 0; fd == -EEXIST; attempt++) {
		snprintf(file->temporary, sizeof(file->temporary), ".preen-%d-%u.tmp", getpid(),
			 attempt);
		if (file->fd < 0)
			fd = create_new(file->dir_fd, file->temporary);
		else if (linkat(AT_FDCWD, path_of(file->fd).text, file->dir_fd, file->temporary,
				AT_SYMLINK_FOLLOW))
			fd = -errno;
		else
			fd = file->fd;
	}
	if (fd < 0)
		*file->temporary = '\0';
	return fd;
}

/* A nameless file leaves nothing behind after a kill. NFS and FAT need a hidden name instead. */
static int create_temporary(struct output_file *file)
{
	int fd = openat(file->dir_fd, ".", O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);

	*file->temporary = '\0';
	if (fd >= 0 && !access(path_of(fd).text, F_OK) && !give_to_caller(fd))
		return fd;
	if (fd >= 0)
		close(fd);
	file->fd = -1;
	return name_temporary(file);
}

int output_begin_at(struct output_file *file, int dir_fd, const char *dir_path, const char *name)
{
	struct stat old;

	snprintf(file->path, sizeof(file->path), "%s/%s", dir_path, name);
	if (snprintf(file->name, sizeof(file->name), "%s", name) > NAME_MAX)
		return fail_errno(ENAMETOOLONG, "%s", file->path);
	if (!fstatat(dir_fd, name, &old, AT_SYMLINK_NOFOLLOW) && !S_ISREG(old.st_mode))
		return fail(EEXIST, "%s: exists and is not a regular file", file->path);
	file->dir_fd = fcntl(dir_fd, F_DUPFD_CLOEXEC, 0);
	if (file->dir_fd < 0)
		return fail_errno(errno, "%s", file->path);
	file->fd = create_temporary(file);
	if (file->fd >= 0)
		return 0;
	close(file->dir_fd);
	return fail_errno(-file->fd, "%s", file->path);
}

struct split_path {
	const char *dir, *name;
	char dir_room[PATH_MAX], name_room[PATH_MAX];
};

static int open_parent(struct split_path *split, const char *path)
{
	if (snprintf(split->dir_room, PATH_MAX, "%s", path) >= PATH_MAX)
		return fail_errno(ENAMETOOLONG, "%s", path);
	snprintf(split->name_room, PATH_MAX, "%s", path);
	split->dir = dirname(split->dir_room);
	split->name = basename(split->name_room);
	return open_directory(split->dir, false);
}

int output_begin(struct output_file *file, const char *path)
{
	struct split_path split = { 0 };
	int dir_fd = open_parent(&split, path), err;

	if (dir_fd < 0)
		return dir_fd;
	err = output_begin_at(file, dir_fd, split.dir, split.name);
	close(dir_fd);
	return err;
}

int output_append(const char *path)
{
	struct split_path split = { 0 };
	int dir_fd = open_parent(&split, path), fd;
	struct stat link;

	if (dir_fd < 0)
		return dir_fd;
	/* Others may append too, so even a new file is opened again with O_APPEND. */
	fd = create_new(dir_fd, split.name);
	if (fd >= 0)
		close(fd);
	if (fd >= 0 || fd == -EEXIST) {
		bool follows = !fstatat(dir_fd, split.name, &link, AT_SYMLINK_NOFOLLOW) &&
			       S_ISLNK(link.st_mode) && is_trusted(&link);

		fd = openat(dir_fd, split.name,
			    O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY |
				    (follows ? 0 : O_NOFOLLOW));
		fd = fd < 0 ? -errno : fd;
	}
	close(dir_fd);
	return fd < 0 ? fail_errno(-fd, "%s", path) : fd;
}

int output_commit(struct output_file *file)
{
	int err = 0;

	if (fsync(file->fd) || (!*file->temporary && name_temporary(file) < 0) ||
	    renameat(file->dir_fd, file->temporary, file->dir_fd, file->name)) {
		err = fail_errno(errno, "%s", file->path);
		output_abandon(file);
		return err;
	}
	/* Some file systems cannot sync a directory. */
	if (fsync(file->dir_fd) && errno != EINVAL)
		err = fail_errno(errno, "%s", file->path);
	close(file->fd);
	close(file->dir_fd);
	return err;
}

void output_abandon(struct output_file *file)
{
	if (*file->temporary)
		unlinkat(file->dir_fd, file->temporary, 0);
	close(file->fd);
	close(file->dir_fd);
}

int output_finish(struct output_file *file, int err)
{
	if (!err)
		return output_commit(file);
	output_abandon(file);
	return err;
}
