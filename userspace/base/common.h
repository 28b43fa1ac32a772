/* SPDX-License-Identifier: GPL-2.0-only */
/* The few macros and units that any file may need. Nothing here has state or can fail. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/param.h> /* MIN, MAX, roundup */
#include <time.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define container_of(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

/* Returns the present time of @clock in nanoseconds. */
static inline int64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}
