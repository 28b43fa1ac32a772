/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Scripts rename and move a wrapper's files without their manifest. So each also carries the
 * clock's rate and its loss in an extended attribute, its label. Where the file system has none,
 * these do nothing.
 */
#pragma once

#include "capture/manifest.h"

/* @fd is the finished raw file of @stream. */
void label_write(int fd, const struct manifest *manifest, const struct stream_info *stream);

/* For a file that takes the place of another, with the same records. */
void label_copy(int from_fd, int to_fd);

/* For a bare file of @size bytes. A label that gives another length is not believed. */
void label_read(int fd, uint64_t file_size, struct manifest *manifest, struct stream_info *stream);
