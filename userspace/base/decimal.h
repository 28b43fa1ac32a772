/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writes numbers as text faster than printf(), for outputs with millions of them. The caller
 * provides the room, and must not count on a final NUL.
 */
#pragma once

#include <stdint.h>
#include <string.h>

#define DECIMAL_MAX_DIGITS 20

/* These hold "00" to "99" in a row, and the powers of ten. */
extern const char decimal_pairs[201];
extern const uint64_t decimal_powers[DECIMAL_MAX_DIGITS];

/* Returns how many digits @value has. */
static inline unsigned int decimal_length(uint64_t value)
{
	/* The number of bits times log10(2), about 1233 / 4096, is right or one too few. */
	unsigned int guess = (64 - __builtin_clzll(value | 1)) * 1233 >> 12;

	return guess + ((value | 1) >= decimal_powers[guess]);
}

/* Writes the digits so that they stop just before @end. */
static inline void decimal_put_before(char *end, uint64_t value)
{
	for (; value >= 10000; value /= 10000) {
		size_t four = value % 10000;

		end -= 4;
		memcpy(end, decimal_pairs + four / 100 * 2, 2);
		memcpy(end + 2, decimal_pairs + four % 100 * 2, 2);
	}
	if (value >= 100) {
		end -= 2;
		memcpy(end, decimal_pairs + (size_t)((uint32_t)value % 100) * 2, 2);
		value = (uint32_t)value / 100;
	}
	if (value >= 10)
		memcpy(end - 2, decimal_pairs + value * 2, 2);
	else
		end[-1] = (char)('0' + value);
}

/* This and the two below return the end of what they wrote. */
static inline char *decimal_put(char *out, uint64_t value)
{
	char *end = out + decimal_length(value);

	decimal_put_before(end, value);
	return end;
}

static inline char *decimal_put_signed(char *out, int64_t value)
{
	*out = '-';
	return decimal_put(out + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}

#define DECIMAL_REAL_SIZE 32

/* Writes a short text that reads back as exactly @value, which must be finite. */
char *decimal_put_real(char *out, double value);
