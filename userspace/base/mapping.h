/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Parts of input files, mapped for reading. If a page cannot be had, because the disk fails or
 * the file has become shorter, the program ends with a message that names the file.
 */
#ifndef PREEN_BASE_MAPPING_H
#define PREEN_BASE_MAPPING_H

#include <stddef.h>
#include <stdint.h>

/*
 * @offset must be a multiple of the page size, and @size must not be 0. @path serves messages.
 * Reports a failure and returns NULL.
 */
const void *mapping_open(int fd, uint64_t offset, size_t size, const char *path);
void mapping_close(const void *bytes);

#endif
