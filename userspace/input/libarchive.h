/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * libarchive is loaded when the first packed input needs it. It brings a dozen other libraries,
 * which would double the time that every command takes to start.
 */
#pragma once

#include <archive.h>
#include <archive_entry.h>

/* clang-format off */
#define LIBARCHIVE_FUNCTIONS(EACH) \
	EACH(entry_filetype) \
	EACH(entry_hardlink) \
	EACH(entry_pathname) \
	EACH(entry_size) \
	EACH(entry_symlink) \
	EACH(error_string) \
	EACH(filter_bytes) \
	EACH(filter_code) \
	EACH(filter_count) \
	EACH(format) \
	EACH(read_data) \
	EACH(read_free) \
	EACH(read_new) \
	EACH(read_next_header) \
	EACH(read_open_fd) \
	EACH(read_support_filter_bzip2) \
	EACH(read_support_filter_gzip) \
	EACH(read_support_filter_xz) \
	EACH(read_support_filter_zstd) \
	EACH(read_support_format_empty) \
	EACH(read_support_format_raw) \
	EACH(read_support_format_tar) \
	EACH(read_support_format_zip)
/* clang-format on */

/* libarchive.read_new is archive_read_new(), and so on. */
extern struct libarchive {
#define DECLARE(name) __typeof__(archive_##name) *(name);
	LIBARCHIVE_FUNCTIONS(DECLARE)
#undef DECLARE
} libarchive;

/* Fills in the functions. Reports a failure as one to unpack @path. */
int libarchive_load(const char *path);
