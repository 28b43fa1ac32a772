/* SPDX-License-Identifier: GPL-2.0-only */
/* The clock of overhead records: the cycle counter where all CPUs share it, else nanoseconds. */
#ifndef PREEN_KMOD_CLOCK_H
#define PREEN_KMOD_CLOCK_H

#include <linux/jump_label.h>
#include <linux/ktime.h>
#include <linux/timex.h>

#include <preen/device.h>

#if defined(CONFIG_X86)
/* Unordered, the counter may be read before the work that it is to time has finished. */
#define counter_read() rdtsc_ordered()
#define counter_hz() (check_tsc_unstable() ? 0 : tsc_khz * 1000ULL)
#elif defined(CONFIG_ARM64)
#define counter_read() get_cycles()
#define counter_hz() arch_timer_get_cntfrq()
#else
#define counter_read() 0
#define counter_hz() 0
#endif

DECLARE_STATIC_KEY_FALSE(clock_is_monotonic);
DECLARE_STATIC_KEY_FALSE(clock_is_slow);

static __always_inline u64 clock_read(void)
{
	return static_branch_unlikely(&clock_is_monotonic) ? ktime_get_mono_fast_ns() :
							     counter_read();
}

void clock_init(void);
void clock_describe(struct ft_device_status *status);

#endif
