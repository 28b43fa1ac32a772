/* SPDX-License-Identifier: GPL-2.0-only */
/* The search for a quiet run, for any vectors. Include it after defining LANES and VECTOR_CODE. */
#pragma once

#include "core/sanitizer_runs.h"

typedef uint32_t lanes __attribute__((vector_size(LANES * sizeof(uint32_t))));

/* The four 32-bit words of some little-endian records. */
struct columns {
	lanes time_low;
	lanes time_high; /* with the pid above it */
	lanes seq;
	lanes tags; /* cpu, event, flags and padding */
};

/* The including file defines these. */
static inline VECTOR_CODE struct columns load_columns(const struct ft_record *records);
static inline VECTOR_CODE bool any(lanes values);
static inline VECTOR_CODE lanes larger(lanes a, lanes b);
/* Each lane gets the largest value up to and including its own. */
static inline VECTOR_CODE lanes running_max(lanes values);
/* Each lane gets the value of the one before it, and the first gets the last of @earlier. */
static inline VECTOR_CODE lanes preceding(lanes values, lanes earlier);
static inline VECTOR_CODE lanes last_in_all(lanes values);

static inline VECTOR_CODE lanes all(uint32_t value)
{
	return (lanes){ 0 } + value;
}

/* Times are compared in their low 32 bits, so a run also ends where the higher ones change. */
static VECTOR_CODE size_t quiet(const struct ft_record *records, size_t count,
				struct quiet_run *run)
{
	typedef int32_t signed_lanes __attribute__((vector_size(sizeof(lanes))));
	const lanes cpu = all(run->cpu), time_high = all(run->time >> 32);
	const lanes shift = all(run->cycles_shift);
	const lanes too_long = all(UINT32_MAX << (31 - run->cycles_shift));
	lanes latest = all(run->time), earlier_cycles = { 0 }, rule_3_events = { 0 };
	size_t i = 0;

	for (; i + LANES <= count; i += LANES) {
		struct columns in = load_columns(records + i);
		lanes event = in.tags >> 8 & 0xff;
		lanes timed = (lanes)(((signed_lanes)event < FIRST_UNTIMED_EVENT) &
				      (event != (uint32_t)FT_SEND_RESCHED));
		lanes is_latency = (lanes)(event == (uint32_t)FT_RELEASE_LATENCY);
		lanes latency = in.time_low & is_latency, cycles = latency << shift;
		lanes highest = running_max(in.time_low & timed);
		lanes upto = larger(highest, latest);
		lanes step = upto - preceding(upto, latest);
		/*
		 * The least step in time that each record must make: the length of the latency just
		 * before it, if there is one, plus 1 if the record is timed. The mask of a timed
		 * record is -1, so subtracting it adds that 1.
		 */
		lanes least = preceding(cycles, earlier_cycles) - timed;
		lanes high = (in.time_high ^ (time_high & timed)) & (timed | is_latency) & 0xffff;

		if (any((larger(step, least) ^ step) | high | (latency & too_long) |
			((in.tags & 0xff) ^ cpu)))
			break;
		latest = larger(latest, last_in_all(highest));
		earlier_cycles = cycles;
		rule_3_events |= is_latency | (lanes)(event == (uint32_t)FT_SCHED);
	}
	run->has_rule_3_events = any(rule_3_events);
	return i;
}
