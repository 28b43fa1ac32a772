/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads and writes that do not stop short: they go on after a signal or a partial transfer. On
 * failure they return a negative errno and print nothing.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/types.h>

/* This offset means wherever the descriptor stands, and is the only one that suits a pipe. */
#define FILE_POSITION ((off_t)-1)

/* Returns the bytes read, which are fewer than @size only at the end of the file. */
ssize_t read_fully(int fd, void *data, size_t size, off_t offset);
int write_fully(int fd, const void *data, size_t size, off_t offset);

/* Reads the first line of a small file, as in /proc and /sys, and drops its newline. */
int read_first_line(const char *path, char *line, size_t size);

static inline bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Raises the limit on open descriptors as far as it goes, and returns it. */
uint64_t allow_many_files(void);
