/* SPDX-License-Identifier: GPL-2.0-only */
/* Names from traces and users are arbitrary bytes. These make valid UTF-8 of them. */
#pragma once

#include <stddef.h>
#include <stdio.h>

/* This is enough room for whatever @length bytes become, with the final NUL. */
#define TEXT_ESCAPED_SIZE(length) (4 * (length) + 1)

/* Copies the bytes, but writes \xNN for each that is not UTF-8. Returns the new length. */
size_t text_valid(char *out, const char *bytes, size_t length);

/* Acts as text_valid(), and escapes control characters too, so that none drives a terminal. */
size_t text_printable(char *out, const char *bytes, size_t length);

/* Prints what text_printable() makes of @string. */
void text_put(FILE *out, const char *string);

/* Returns the length of the byte-order mark that some editors begin a file with, or 0. */
size_t text_mark_length(const char *bytes, size_t length);

struct excerpt {
	char text[TEXT_ESCAPED_SIZE(64)];
};

/* Returns the first 64 bytes of @string in printable form, to be quoted in a message. */
struct excerpt text_excerpt(const char *string);
