/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Small changes that are written into a raw file. SIGKILL can cut a write short, but only between
 * pages. Each patch is one write within a page, so a kill never loses or doubles a record.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The record at index @from moves forward to index @to. If the two are equal, it is marked. */
struct patch {
	uint64_t to;
	uint64_t from;
};

/* A growing array (base/array.h), in the order of the sanitizer's decisions. */
struct patches {
	struct patch *items;
	size_t count;
	size_t capacity;
};

/* Whether @patch is safe, and worth making after @earlier others in a file of @records. */
bool patch_fits(const struct patch *patch, size_t earlier, uint64_t records);

/* Writes and syncs them all. Reports its failures. */
int patches_write(const struct patches *patches, int fd, const char *path);
