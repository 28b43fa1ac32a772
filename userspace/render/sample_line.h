/* SPDX-License-Identifier: GPL-2.0-only */
/* A sample as a line of ft2csv: "START, END, DURATION". */
#pragma once

#include "base/decimal.h"

#define SAMPLE_LINE_SPLIT 100000000

/* All but the last eight digits of the latest time, which the next most likely shares. */
struct leading_digits {
	uint64_t value; /* 0 at first */
	char text[16];
	size_t length;
};

/* A log's times can be negative. */
static inline __attribute__((always_inline)) char *
sample_line_time(char *at, struct leading_digits *digits, int64_t time)
{
	uint64_t leading = (uint64_t)time / SAMPLE_LINE_SPLIT;

	if (time < SAMPLE_LINE_SPLIT)
		return mempcpy(decimal_put_signed(at, time), ", ", 2);
	if (leading != digits->value) {
		digits->value = leading;
		digits->length = decimal_put(digits->text, leading) - digits->text;
	}
	memcpy(at, digits->text, sizeof(digits->text));
	return mempcpy(decimal_put_eight(at + digits->length, (uint64_t)time % SAMPLE_LINE_SPLIT),
		       ", ", 2);
}

/* Writes the line up to its duration, and returns where that goes. */
static inline __attribute__((always_inline)) char *
sample_line_begin(char *at, struct leading_digits *digits, uint64_t time, uint64_t end)
{
	return sample_line_time(sample_line_time(at, digits, (int64_t)time), digits, (int64_t)end);
}
