// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/message.h"
#include "input/packed.h"

static int compare_members(const void *a, const void *b)
{
	return strcmp(((const struct member *)a)->path, ((const struct member *)b)->path);
}

static int unpack(struct packed_file *packed, int fd, const char *path)
{
	int err;

	if (!packed_unpack)
		return fail(
			ENOTSUP,
			"%s: is packed, and this preen was built without libarchive; unpack it first",
			path);
	err = fstat(fd, &packed->status) ? fail_errno(errno, "%s", path) :
					   packed_unpack(packed, fd, path);
	if (err || !packed->members.count)
		return err;
	qsort(packed->members.items, packed->members.count, sizeof(struct member), compare_members);
	for (size_t i = 1; i < packed->members.count; i++)
		if (!compare_members(&packed->members.items[i - 1], &packed->members.items[i]))
			return fail(EINVAL,
				    "%s: is in its archive twice; unpack the one that you mean",
				    packed->members.items[i].path);
	return 0;
}

struct packed_file *packed_open(int fd, const char *path)
{
	struct packed_file *packed = calloc(1, sizeof(*packed));

	if (!packed) {
		fail_errno(ENOMEM, "%s", path);
		return NULL;
	}
	packed->users = 1;
	packed->path_length = strlen(path);
	if (!unpack(packed, fd, path))
		return packed;
	packed_release(packed);
	return NULL;
}

void packed_release(struct packed_file *packed)
{
	if (!packed || --packed->users)
		return;
	array_for_each(member, &packed->members) {
		free(member->path);
		close(member->fd);
	}
	free(packed->members.items);
	free(packed);
}

int packed_open_member(const struct packed_file *packed, const char *folder, const char *name)
{
	char path[PATH_MAX + NAME_MAX + 1];
	const struct member *member;
	int fd;

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	member = bsearch(&(struct member){ .path = path }, packed->members.items,
			 packed->members.count, sizeof(*member), compare_members);
	if (!member)
		return -ENOENT;
	fd = fcntl(member->fd, F_DUPFD_CLOEXEC, 0);
	return fd < 0 ? -errno : fd;
}
