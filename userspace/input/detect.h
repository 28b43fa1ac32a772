/* SPDX-License-Identifier: GPL-2.0-only */
/* Telling from its bytes what a file is. */
#ifndef PREEN_INPUT_DETECT_H
#define PREEN_INPUT_DETECT_H

#include <stdbool.h>
#include <stddef.h>

enum data_format {
	DATA_UNKNOWN,
	DATA_OVERHEADS,
	DATA_SCHED,
	DATA_SAMPLES,
	DATA_ALOG,
};

struct data_type {
	enum data_format format;
	bool big_endian;
	const char *looks_like; /* completes "it looks like": "text", "a sched_trace file" */
	bool shapeless; /* no kind of file at all, so perhaps the damaged part of a trace */
	bool ambiguous;
};

const char *data_format_description(enum data_format format);

/* More than this many bytes from the start of a file tell nothing new. */
#define DETECT_BYTES ((size_t)48 << 10)

/* @path only lends its name. An empty file is an overhead file unless its name says otherwise. */
struct data_type detect_data(const char *path, const void *data, size_t size);

/*
 * The same for a file that can seek, where it also looks past a damaged start. If @type has a
 * format already, only the byte order is found. Returns -errno, unreported.
 */
int detect_file(const char *path, int fd, struct data_type *type);

#endif
