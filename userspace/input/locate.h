/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What an argument stands for: a file or a capture, or all those in a directory or an archive. A
 * pipe is copied and a packed file is unpacked, so that whatever is found can seek.
 */
#pragma once

#include "input/input.h"

/* The fields are those of struct input, which takes them over. */
struct location {
	char *path;
	int fd;
	struct packed_file *packed;
	bool is_directory;
	bool spooled;
	bool is_listed;
};

struct locations {
	struct location *items;
	size_t count, capacity;
};

/* Adds at least one location, or reports its failure. Free them either way. */
int locate(struct locations *found, const char *path, const struct input_options *options);
void locations_free(struct locations *found);
void location_close(struct location *location);

/* Takes over what @location holds, and closes it after a failure, which it reports. */
int input_open_at(struct input *input, struct location *location,
		  const struct input_options *options);
