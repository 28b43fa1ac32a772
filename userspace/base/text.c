// SPDX-License-Identifier: GPL-2.0-only
#include <stdbool.h>
#include <string.h>

#include "base/text.h"

/* Returns the length of the UTF-8 character at @at, or 0. mblen() would depend on the locale. */
static size_t character_length(const unsigned char *at, size_t left)
{
	size_t length = at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : 4;
	unsigned char low = at[0] == 0xe0 ? 0xa0 : at[0] == 0xf0 ? 0x90 : 0x80;
	unsigned char high = at[0] == 0xed ? 0x9f : at[0] == 0xf4 ? 0x8f : 0xbf;

	if (at[0] < 0x80)
		return 1;
	if (at[0] < 0xc2 || at[0] > 0xf4 || length > left || at[1] < low || at[1] > high)
		return 0;
	for (size_t i = 2; i < length; i++)
		if ((at[i] & 0xc0) != 0x80)
			return 0;
	return length;
}

/* U+FFFE and U+FFFF count too, since XML forbids them as it does controls. */
static bool is_control(const unsigned char *at)
{
	return at[0] < 0x20 || at[0] == 0x7f || (at[0] == 0xc2 && at[1] < 0xa0) ||
	       (at[0] == 0xef && at[1] == 0xbf && at[2] >= 0xbe);
}

static size_t escape(char *out, const char *bytes, size_t length, bool controls)
{
	const unsigned char *at = (const unsigned char *)bytes, *end = at + length;
	char *to = out;

	while (at < end) {
		size_t size = character_length(at, end - at);

		if (!size || (controls && is_control(at)))
			to += snprintf(to, TEXT_ESCAPED_SIZE(1), "\\x%02x", *at++);
		else
			while (size--)
				*to++ = (char)*at++;
	}
	*to = '\0';
	return to - out;
}

size_t text_valid(char *out, const char *bytes, size_t length)
{
	return escape(out, bytes, length, false);
}

size_t text_printable(char *out, const char *bytes, size_t length)
{
	return escape(out, bytes, length, true);
}

void text_put(FILE *out, const char *string)
{
	for (size_t left = strlen(string); left;) {
		size_t size = character_length((const unsigned char *)string, left) ?: 1;
		char text[TEXT_ESCAPED_SIZE(4)];

		fwrite(text, 1, text_printable(text, string, size), out);
		string += size;
		left -= size;
	}
}

size_t text_mark_length(const char *bytes, size_t length)
{
	return length >= 3 && !memcmp(bytes, "\xef\xbb\xbf", 3) ? 3 : 0;
}

struct excerpt text_excerpt(const char *string)
{
	struct excerpt out;

	text_printable(out.text, string, strnlen(string, sizeof(out.text) / 4));
	return out;
}
