/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Millions of lines for standard output, with fields as printf() would write them but much faster.
 * Each put function returns the end of what it wrote, and may scribble on the 32 bytes after that.
 */
#pragma once

#include "base/common.h"
#include "base/decimal.h"

#define LINES_SIZE (64 * KIB)
#define MAX_LINE_SIZE 512
#define MAX_FIELD_WIDTH 32

/* It starts zeroed. */
struct lines {
	size_t used;
	char text[LINES_SIZE + MAX_LINE_SIZE];
};

/* Writes out what has gathered. Reports its failure. */
int lines_flush(struct lines *lines);

/* Where the next line goes. */
static inline char *line_begin(struct lines *lines)
{
	return lines->text + lines->used;
}

/* Adds the newline at @end, and returns as lines_flush() does. */
static inline int line_end(struct lines *lines, char *end)
{
	*end++ = '\n';
	lines->used = end - lines->text;
	return lines->used < LINES_SIZE ? 0 : lines_flush(lines);
}

static inline char *put_text(char *out, const char *text)
{
	return mempcpy(out, text, strlen(text));
}

/* As %*llu. */
static inline char *put_right(char *out, unsigned int width, uint64_t value)
{
	char *end = out + MAX(decimal_length(value), width);

	memset(out, ' ', MAX_FIELD_WIDTH);
	decimal_put(end - decimal_length(value), value);
	return end;
}

/* As %-*llu. */
static inline char *put_left(char *out, unsigned int width, uint64_t value)
{
	char *end = decimal_put(out, value);

	memset(end, ' ', MAX_FIELD_WIDTH);
	return MAX(end, out + width);
}

/* As %*lld. */
static inline char *put_signed(char *out, unsigned int width, int64_t value)
{
	uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
	unsigned int length = decimal_length(size) + (value < 0);
	char *end = put_right(out, MAX(width, length), size);

	if (value < 0)
		*(end - length) = '-';
	return end;
}

/*
 * As %*.2f of @ms, whose size is exactly @ns. The originals divide in different ways, and the last
 * bit of @ms decides how a half is rounded.
 */
char *put_milliseconds(char *out, unsigned int width, uint64_t ns, double ms);
