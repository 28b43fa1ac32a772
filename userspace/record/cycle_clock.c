// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <math.h>

#include <preen/record.h>

#include "base/common.h"
#include "record/cycle_clock.h"

#define MEASURING_NS (25 * NS_PER_MS)
#define TRIES 16

/* 0 where the counter is the kernel's alone. */
static uint64_t read_counter(void)
{
	uint64_t ticks = 0;

#if defined(__x86_64__) || defined(__i386__)
	ticks = __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
	__asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks));
#elif defined(__riscv) && __riscv_xlen == 64
	__asm__ volatile("rdtime %0" : "=r"(ticks));
#endif
	return ticks;
}

unsigned int cycle_clock_bits(void)
{
#ifdef __arm__
	return 32;
#else
	return FT_TIME_BITS;
#endif
}

/* The tightest of several tries is the one that no interrupt came into. */
static bool read_beside(clockid_t other, struct clock_anchor *anchor)
{
	uint64_t tightest = UINT64_MAX;

	for (int i = 0; i < TRIES; i++) {
		uint64_t before = read_counter();
		int64_t now = clock_ns(other);
		uint64_t width = read_counter() - before;

		if (i == 0 || width < tightest) {
			tightest = width;
			*anchor = (struct clock_anchor){ before + width / 2, now };
		}
	}
	return anchor->ticks != 0;
}

bool cycle_clock_anchor(struct clock_anchor *anchor)
{
	return read_beside(CLOCK_MONOTONIC, anchor);
}

void cycle_clock_measure(struct trace_clock *clock)
{
	struct timespec pause = { .tv_nsec = MEASURING_NS };
	struct clock_anchor first, last;

	/* The raw clock, because NTP slews the other. */
	if (!read_beside(CLOCK_MONOTONIC_RAW, &first))
		return;
	while (nanosleep(&pause, &pause) && errno == EINTR)
		;
	read_beside(CLOCK_MONOTONIC_RAW, &last);
	if (last.ticks > first.ticks)
		clock->hz = 1e3 * round(1e6 * (double)(last.ticks - first.ticks) /
					(double)(last.monotonic_ns - first.monotonic_ns));
}
