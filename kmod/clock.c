// SPDX-License-Identifier: GPL-2.0-only
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/printk.h>

#include <preen/record.h>

#include "clock.h"

#define ANCHOR_TRIES 8

DEFINE_STATIC_KEY_FALSE(clock_is_monotonic);
DEFINE_STATIC_KEY_FALSE(clock_is_slow);

static u64 clock_hz;

void clock_init(void)
{
	clock_hz = counter_hz();
	if (!clock_hz) {
		pr_info("no cycle counter that all CPUs agree on: times are in nanoseconds\n");
		static_branch_enable(&clock_is_monotonic);
		clock_hz = NSEC_PER_SEC;
	}
	if (clock_hz < FT_SLOW_CLOCK_HZ)
		static_branch_enable(&clock_is_slow);
}

/* The tightest of several tries is the one that nothing came into. */
void clock_describe(struct ft_device_status *status)
{
	u64 tightest = U64_MAX;

	status->clock_hz = clock_hz;
	for (int i = 0; i < ANCHOR_TRIES; i++) {
		u64 before = clock_read();
		u64 now = ktime_get_ns();
		u64 width = clock_read() - before;

		if (width <= tightest) {
			tightest = width;
			status->clock_ticks = before + width / 2;
			status->monotonic_ns = now;
		}
	}
}
