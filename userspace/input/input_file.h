/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of the opener for whatever is not a directory. */
#ifndef PREEN_INPUT_INPUT_FILE_H
#define PREEN_INPUT_INPUT_FILE_H

#include <sys/stat.h>

#include "input/input.h"

/* Takes an input that has only its path and descriptor, and reports its failures. */
int input_open_file(struct input *input, const struct stat *status,
		    const struct input_options *options);

/* Reports any bytes after the last whole record. */
uint64_t input_count_records(const char *path, uint64_t size, size_t record_size);

/* Says that a file of @size bytes is not as long as @stream was. */
void input_report_size(const char *path, const struct stream_info *stream, uint64_t size);

/* The name of the manifest that a file called @name would have beside it, if it can have one. */
bool name_manifest(char out[NAME_MAX + 1], const char *name, bool is_loose);

#endif
