// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/message.h"
#include "render/classic/lines.h"

#define NS_PER_HUNDREDTH (NS_PER_MS / 100)
/* Below this, a double's error is far less than a nanosecond, and cannot change the rounding. */
#define EXACT_NS (UINT64_C(1) << 50)

int lines_flush(struct lines *lines)
{
	size_t size = lines->used;

	lines->used = 0;
	if (fwrite(lines->text, 1, size, stdout) == size && !fflush(stdout))
		return 0;
	return fail_errno(errno, "standard output");
}

char *put_milliseconds(char *out, unsigned int width, uint64_t ns, double ms)
{
	bool negative = ms < 0;
	uint64_t hundredths = (ns + NS_PER_HUNDREDTH / 2) / NS_PER_HUNDREDTH;
	unsigned int length = decimal_length(hundredths / 100) + negative;
	char *point;

	if (ns % NS_PER_HUNDREDTH == NS_PER_HUNDREDTH / 2 || ns >= EXACT_NS)
		return out + snprintf(out, MAX_FIELD_WIDTH, "%*.2f", (int)width, ms);
	point = put_right(out, MAX(width, length + 3) - 3, hundredths / 100);
	if (negative)
		*(point - length) = '-';
	*point = '.';
	return decimal_put_pair(point + 1, hundredths % 100);
}
