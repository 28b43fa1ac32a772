/* SPDX-License-Identifier: GPL-2.0-only */
/* Telling from its bytes which format a file has, or else what it looks like. */
#pragma once

#include "input/format.h"

struct data_type {
	const struct input_format *format; /* NULL if it is none that preen reads */
	bool big_endian;
	const char *looks_like; /* completes "it looks like": "text", "a sched_trace file" */
	bool shapeless; /* no kind of file at all, so perhaps the damaged part of a trace */
	bool ambiguous;
	bool is_packed;
};

/* More than this many bytes from the start of a file tell nothing new. */
#define DETECT_BYTES ((size_t)48 << 10)

/* @path only lends its name. An empty file is an overhead file unless its name says otherwise. */
struct data_type detect_data(const char *path, const void *data, size_t size);

/*
 * The same for a file that can seek, where it also looks past a damaged start. If @type has a
 * format already, only the byte order is found. Returns -errno, unreported.
 */
int detect_file(const char *path, int fd, struct data_type *type);

/* Returns 1 for a compressed file or an archive, 0 for any other, or -errno, unreported. */
int detect_packed(int fd);

/* Fails, and says what a file that has no format looks like. */
int detect_refuse(const char *path, const struct data_type *type);

bool is_all_zeros(const unsigned char *data, size_t size);
