/* SPDX-License-Identifier: GPL-2.0-only */
/* The records of all of a run's sched_trace streams, in time order and in bounded memory. */
#pragma once

#include "core/sched_order.h"
#include "input/run.h"

/* @pid is whole, also for a NAME. Non-zero ends the merge with that value. */
typedef int sched_sink(void *context, const struct st_record *record, uint32_t pid, int64_t time);

/*
 * Records without a time come first, at 0. Those of no known type or time are only counted, in
 * @invalid. Reports its failures, among them two streams that cannot be of one run.
 */
int schedule_merge(const struct run *run, sched_sink *sink, void *context, uint64_t *invalid);
