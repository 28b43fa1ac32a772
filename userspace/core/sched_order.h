/* SPDX-License-Identifier: GPL-2.0-only */
/* The order in which the schedule's builder needs sched_trace records, live or afterwards. */
#pragma once

#include <stdint.h>

#include <preen/sched_record.h>

/* A record's key is its time times this, plus a rank that settles ties. */
#define SCHED_RANKS 4

/* Later times are garbage, and leave room for what settles ties. */
#define SCHED_TIME_LIMIT (INT64_MAX >> 2)

/* The time of @record, in a stream that stops at @end; 0 if it has none, -1 if it is invalid. */
static inline int64_t sched_record_time(const struct st_record *record, const struct st_record *end)
{
	/* On a stock kernel, the record behind a NAME has its time and the rest of its pid. */
	if (record->type == ST_NAME && record + 1 < end && st_names(record, record + 1))
		record++;
	if (record->type > ST_PARAM && record->type < ST_TYPE_END)
		return record->time < SCHED_TIME_LIMIT ? (int64_t)record->time : -1;
	return record->type == ST_NAME || record->type == ST_PARAM ? 0 : -1;
}

/* Given what sched_record_time() has returned for it. */
static inline uint32_t sched_record_pid(const struct st_record *record, int64_t time)
{
	return st_pid(record + (record->type == ST_NAME && time > 0));
}

/* On a coarse clock, a job is still released before it runs, and leaves before it arrives. */
static inline int64_t sched_record_key(const struct st_record *record, int64_t time)
{
	static const uint8_t ranks[ST_TYPE_END] = {
		[ST_NAME] = 2,	 [ST_BLOCK] = 1,     [ST_SWITCH_AWAY] = 1,
		[ST_RESUME] = 2, [ST_SWITCH_TO] = 2, [ST_COMPLETION] = 1,
	};

	return time * SCHED_RANKS + ranks[record->type];
}
