/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PREEN_TESTS_MEMORY_FILE_H
#define PREEN_TESTS_MEMORY_FILE_H

#include <stddef.h>

/* Bytes that can be opened by a path, until the descriptor is closed. */
struct memory_file {
	int fd;
	char path[32];
};

struct memory_file memory_file_of(const void *data, size_t size);

#endif
