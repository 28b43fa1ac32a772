/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Creates files safely, even as root in someone else's directory. No function here follows a
 * symbolic link that another user could have planted, and under sudo what they create belongs to
 * the user who asked. They report their failures, and @dir_path only serves those messages.
 */
#pragma once

#include <limits.h>

/* Opens the directory @path, making it and its parents as needed. Returns a descriptor. */
int output_dir_open(const char *path);

/*
 * Makes a directory in the current one, called @name or, if that is taken, @name-2 and so on.
 * Returns a descriptor, and puts the name that it chose in @path.
 */
int output_dir_create(const char *name, char path[PATH_MAX]);

/* Creates @name, which must not exist, for reading and writing. Returns a descriptor. */
int output_create(int dir_fd, const char *dir_path, const char *name);

/* Opens @path to append to it, creating it if need be. Returns a descriptor. */
int output_append(const char *path);

/* A file that takes its name, and the place of an earlier one, only once it is whole. */
struct output_file {
	int fd;
	int dir_fd;
	char path[PATH_MAX]; /* for messages */
	char name[NAME_MAX + 1]; /* the one that it will take */
	char temporary[NAME_MAX + 1]; /* its hidden name meanwhile; empty if it has none */
};

/* After either succeeds, write to the descriptor, and end with one of the three below. */
int output_begin(struct output_file *file, const char *path);
int output_begin_at(struct output_file *file, int dir_fd, const char *dir_path, const char *name);

/* Syncs the file and gives it its name. It closes the file even if it fails. */
int output_commit(struct output_file *file);

/* Closes and discards the file. An earlier one of its name stays as it was. */
void output_abandon(struct output_file *file);

/* Commits if @err is 0, and else abandons and returns @err. */
int output_finish(struct output_file *file, int err);
