/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writes numbers as text faster than printf(), for outputs with millions of them. The caller
 * provides the room, which is four bytes even for a shorter number, and must not count on a final
 * NUL. Each function returns the end of what it wrote.
 */
#pragma once

#include <stdint.h>
#include <string.h>

#define DECIMAL_MAX_DIGITS 20

/* These hold "0000" to "9999" in a row, and the powers of ten. */
extern const char decimal_quads[40001];
extern const uint64_t decimal_powers[DECIMAL_MAX_DIGITS];

/* Returns how many digits @value has. */
static inline unsigned int decimal_length(uint64_t value)
{
	/* The number of bits times log10(2), about 1233 / 4096, is right or one too few. */
	unsigned int guess = (64 - __builtin_clzll(value | 1)) * 1233 >> 12;

	return guess + ((value | 1) >= decimal_powers[guess]);
}

/* Writes both digits of @value, which is below 100. */
static inline char *decimal_put_pair(char *out, size_t value)
{
	memcpy(out, decimal_quads + 4 * value + 2, 2);
	return out + 2;
}

/* Writes all four digits of @value, which is below 10000. */
static inline char *decimal_put_quad(char *out, size_t value)
{
	memcpy(out, decimal_quads + 4 * value, 4);
	return out + 4;
}

/* The same without leading zeros. Lengths are hard to predict, so this has no branch. */
static inline char *decimal_put_short(char *out, size_t value)
{
	size_t zeros = (value < 10) + (value < 100) + (value < 1000);

	memcpy(out, decimal_quads + 4 * value + zeros, 4);
	return out + 4 - zeros;
}

/* For a @value below 10^8. */
static inline char *decimal_put_medium(char *out, uint32_t value)
{
	if (value < 10000)
		return decimal_put_short(out, value);
	return decimal_put_quad(decimal_put_short(out, value / 10000), value % 10000);
}

static inline char *decimal_put_eight(char *out, uint32_t value)
{
	return decimal_put_quad(decimal_put_quad(out, value / 10000), value % 10000);
}

char *decimal_put_negative(char *out, int64_t value);

/* This and the two below are the ones to call. */
static inline __attribute__((always_inline)) char *decimal_put(char *out, uint64_t value)
{
	const uint64_t eight = 100000000, high = value / eight;

	if (value < eight)
		return decimal_put_medium(out, value);
	if (high < eight)
		out = decimal_put_medium(out, high);
	else
		out = decimal_put_eight(decimal_put_short(out, high / eight), high % eight);
	return decimal_put_eight(out, value % eight);
}

static inline __attribute__((always_inline)) char *decimal_put_signed(char *out, int64_t value)
{
	if (__builtin_expect(value >= 0, 1))
		return decimal_put(out, value);
	return decimal_put_negative(out, value);
}

#define DECIMAL_REAL_SIZE 32

/* Writes a short text that reads back as exactly @value, which must be finite. */
char *decimal_put_real(char *out, double value);
/* Writes @value as "%.1f" would, within the same room. It must be below 10^17 in size. */
char *decimal_put_tenths(char *out, double value);
