/* SPDX-License-Identifier: GPL-2.0-only */
/* Names from traces and users are arbitrary bytes. These make UTF-8 of them. */
#ifndef PREEN_BASE_TEXT_H
#define PREEN_BASE_TEXT_H

#include <stddef.h>
#include <stdio.h>

/* Room for what @length bytes can become, with the final NUL. */
#define TEXT_ESCAPED_SIZE(length) (4 * (length) + 1)

/* Writes \xNN for each byte that is not UTF-8. Returns the length, as does the next. */
size_t text_valid(char *out, const char *bytes, size_t length);

/* The same for control characters too, so that the result cannot drive a terminal. */
size_t text_printable(char *out, const char *bytes, size_t length);

/* Prints what text_printable() makes of @string. */
void text_put(FILE *out, const char *string);

/* The length of the byte-order mark that some editors put at the start of a file, or 0. */
size_t text_mark_length(const char *bytes, size_t length);

/* For messages: text_printable() of the first 64 bytes. */
struct excerpt {
	char text[TEXT_ESCAPED_SIZE(64)];
};

struct excerpt text_excerpt(const char *string);

#endif
