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

/* The same for several merges of one run, which then share the work of finding the order. */
struct merger;

/* Close it even after a failure. */
int merger_open(struct merger **result, const struct run *run);
void merger_close(struct merger *merger); /* it may be NULL */
uint64_t merger_invalid_records(const struct merger *merger);
/* Gives the records from the time @from on. */
int merger_run(struct merger *merger, int64_t from, sched_sink *sink, void *context);
