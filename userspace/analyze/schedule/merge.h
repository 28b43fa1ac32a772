/* SPDX-License-Identifier: GPL-2.0-only */
/* The records of all of a run's sched_trace streams, in time order and in bounded memory. */
#pragma once

#include "input/run.h"

/* @pid is whole, also for a NAME. Non-zero ends the merge with that value. */
typedef int sched_sink(void *context, const struct st_record *record, uint32_t pid, int64_t time);

/*
 * Records without a time come first, at 0. Those of no known type or time are only counted, in
 * @invalid. Reports its failures, among them two streams that cannot be of one run.
 */
int schedule_merge(const struct run *run, sched_sink *sink, void *context, uint64_t *invalid);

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
