/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A packed file, unpacked. Each member is a temporary file without a name, so that no name in an
 * archive ever reaches the file system, and nothing is left behind however preen ends.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

#include "base/array.h"

struct member {
	char *path; /* the archive's path, and then a slash and the member's name if it has one */
	int fd;
};

struct packed_file {
	ARRAY_OF(struct member) members; /* by path */
	bool has_names; /* it is a tar or zip file, and not one compressed file */
	struct stat status; /* of the packed file */
	size_t path_length; /* of its own path, with which that of each member begins */
	unsigned int users;
};

/* Unpacks @fd, and gives it one user. Returns NULL after a failure, which it has reported. */
struct packed_file *packed_open(int fd, const char *path);
/* Takes a user away, and frees it with the last. @packed may be NULL. */
void packed_release(struct packed_file *packed);

/* A new descriptor for the member @name of the folder @folder, or -errno, unreported. */
int packed_open_member(const struct packed_file *packed, const char *folder, const char *name);

/* Adds the members, in any order. This is NULL in a build without libarchive. */
__attribute__((weak)) int packed_unpack(struct packed_file *packed, int fd, const char *path);
