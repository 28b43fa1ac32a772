/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Walks through the bytes of a trace record by record, and finds its step again behind stray bytes.
 * Records carry no sign of where they begin, so the evidence is that each follows from the last.
 */
#pragma once

#include "capture/record_file.h"

/* How many records are asked whether a trace goes on at some place. */
#define CHAIN_RECORDS 8

union any_record {
	struct ft_record overhead;
	struct st_record sched;
};

/* What the next record is compared with. */
struct trail {
	bool started;
	union any_record last;
	uint64_t time; /* of the latest record that had one */
};

struct walk {
	/*
	 * The caller sets the kind, the order and the size, and gives a file or all of its bytes.
	 */
	enum stream_kind kind;
	bool foreign;
	uint64_t size;
	const struct record_file *file;
	const unsigned char *bytes;
	size_t held; /* how many of them there are */
	uint64_t base; /* their offset */
	unsigned char *buffer; /* the caller frees it */
	int err; /* a read has failed, which has been reported and ends the walk */

	uint64_t next; /* the offset of the next record */
	uint64_t part_offset; /* of the first record behind the latest stray bytes */
	uint64_t sound_end; /* the offset behind the latest record that was not damaged */
	struct trail trail; /* damaged records leave none */
	uint64_t seen_cpus; /* a bit for the CPUs of some records, modulo 64 */
	bool has_marks; /* a record that followed from another had been marked */

	/* What the latest step has found. */
	uint64_t offset;
	uint64_t stray_bytes; /* before that offset; they include any damaged records there */
	struct trail before; /* the trail and its end, as they were before the step */
	uint64_t before_end;
};

enum step {
	STEP_END,
	STEP_FOLLOWS, /* it comes after the record before */
	STEP_BREAK, /* the trace goes on from here, but not from where it was */
	STEP_STRAY, /* the same, and out of step */
	STEP_DAMAGED,
};

/* Goes on to the next record that does not simply follow, or stops at the offset @end. */
enum step walk_on(struct walk *walk, uint64_t end);

/*
 * Leaps over @records if a look behind them shows that the trace has simply gone on. An overhead
 * record must have exactly the number that its place gives it, which leaves no room for a joint.
 * With @over_loss, and in a schedule, a whole part can hide in the leap.
 */
bool walk_leap(struct walk *walk, uint64_t records, bool over_loss);

/* In native byte order. False if the file ends before it does. */
bool walk_fetch(struct walk *walk, uint64_t offset, union any_record *record);

/* Copies the records of a walk through bytes to @out, without stray bytes. Returns their size. */
size_t walk_copy(struct walk *walk, unsigned char *out);

/* Signs that some bytes are a record. @previous_time is 0 if there is none to compare with. */
bool is_usual_overhead(const struct ft_record *record);
bool is_sensible_sched(const struct st_record *record, uint64_t previous_time);
