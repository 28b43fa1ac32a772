/* SPDX-License-Identifier: GPL-2.0-only */
/* Seeded random numbers, which are the same on every machine. They are SplitMix64's. */
#pragma once

#include <stdint.h>

static inline uint64_t random_next(uint64_t *state)
{
	uint64_t bits = *state += 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

/* At least 0, and less than 1. */
static inline double random_fraction(uint64_t *state)
{
	return (double)(int64_t)(random_next(state) >> 11) * 0x1p-53;
}

/* Returns a state that depends on @state and on all of @text. */
static inline uint64_t random_stir(uint64_t state, const char *text)
{
	do {
		state += (unsigned char)*text;
		state = random_next(&state);
	} while (*text++);
	return state;
}
