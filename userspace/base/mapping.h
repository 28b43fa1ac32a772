/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A part of an input file, mapped for reading by the thread that opened it. If a page cannot be
 * had, because the disk fails or the file has become shorter, the program ends with a message.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct mapping {
	const char *bytes;
	size_t size;
	const char *path; /* for that message */
	const struct mapping *outer; /* the one that this thread opened before it */
};

/* Reports its failure. @offset is a multiple of the page size, and @size is not 0. */
int mapping_open(struct mapping *mapping, int fd, uint64_t offset, size_t size, const char *path);
/* A thread closes its mappings in the reverse order of their opening. */
void mapping_close(const struct mapping *mapping);
