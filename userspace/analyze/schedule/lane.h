/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One sched_trace stream, read a block at a time, with a key for each record that is in time order.
 * There are two exceptions to that order. A RELEASE is often logged early. And any record can be
 * logged late, a COMPLETION even far behind its place, which makes it a stray.
 */
#pragma once

#include "base/array.h"
#include "capture/record_file.h"
#include "core/sched_order.h"
#include "input/run.h"

/* In place of the key of a record that is not in order. */
enum disorder {
	EARLY = -1,
	STRAY = -2,
	INVALID = -3,
	BLOCK_END = -4, /* behind the last key */
};

/* A place from which reading gives the same keys as it does from the beginning. */
struct lane_place {
	uint64_t index;
	int64_t time; /* of the latest record before it that was in order */
	int64_t reach; /* the latest time of any before it that was in order or early */
};

struct lane {
	size_t count; /* of the block's records that have a key */
	int64_t *keys;
	struct st_record *records; /* those, and then the ones that the last of them looked at */
	size_t held; /* how many that makes */
	bool has_strays; /* or invalid records, in this block */
	struct lane_place end; /* of this block */
	size_t block_records;
	ARRAY_OF(struct lane_place) places; /* where lane_seek() can go, in order */
	int err; /* a failure, which has been reported */
	struct record_file file;
};

/* Reports its failures. Close the lane either way. */
int lane_open(struct lane *lane, const struct stream *stream, size_t block_records);
void lane_close(struct lane *lane);

/* False at the stream's end, and after a failure. */
bool lane_read(struct lane *lane);

/* Goes back or ahead, so that the blocks to come hold every record from @time on but the strays. */
void lane_seek(struct lane *lane, int64_t time);
