// SPDX-License-Identifier: GPL-2.0-only
#include <stddef.h>

#include <preen/sched_record.h>

#include "core/facts.h"

#define NAME_IN(names, index) ((index) < sizeof(names) / sizeof(*(names)) ? (names)[index] : NULL)

const char *fact_handler_name(uint32_t detail)
{
	static const char *const vectors[ST_VECTORS] = {
		"local_timer",	"reschedule",	    "call_function",	   "call_function_single",
		"irq_work",	"x86_platform_ipi", "spurious_apic",	   "error_apic",
		"thermal_apic", "threshold_apic",   "deferred_error_apic",
	};
	static const char *const softirqs[] = {
		"softirq:HI",	   "softirq:TIMER",    "softirq:NET_TX",  "softirq:NET_RX",
		"softirq:BLOCK",   "softirq:IRQ_POLL", "softirq:TASKLET", "softirq:SCHED",
		"softirq:HRTIMER", "softirq:RCU",
	};

	if (st_detail_kind(detail) == ST_HANDLER_VECTOR)
		return NAME_IN(vectors, st_detail_number(detail));
	if (st_detail_kind(detail) == ST_HANDLER_SOFTIRQ)
		return NAME_IN(softirqs, st_detail_number(detail));
	return st_detail_kind(detail) == ST_HANDLER_NMI ? "nmi" : NULL;
}

const char *fact_timer_name(uint32_t detail)
{
	static const char *const names[] = { NULL, "sleep", "timerfd", "posix", "itimer" };

	return NAME_IN(names, st_detail_kind(detail));
}

const char *fact_throttle_name(uint32_t detail)
{
	static const char *const names[] = { "budget", "yield", "cpu" };

	return NAME_IN(names, detail);
}
