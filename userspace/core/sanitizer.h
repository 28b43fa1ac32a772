/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The three cleaning rules, applied to one stream as it arrives. The result does not depend on how
 * the stream is cut into pieces, and the memory needed does not grow with it.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <preen/record.h>

#include "core/clock.h"

/* At most this many records have been fed and not yet emitted. */
#define SANITIZER_WINDOW 1024

struct sanitizer_counters {
	uint64_t records;
	uint64_t lost;
	uint64_t holes;
	uint64_t reordered;
	uint64_t non_monotonic;
	uint64_t blocked_moves;
	uint64_t implausible;
	uint64_t unstamped; /* how many of the non_monotonic ones ft_is_unstamped() */
};

/* Rule 3's verdict on the latencies of one CPU from index @first to index @last. */
struct latency_verdict {
	uint64_t first;
	uint64_t last;
	double limit_ns;
	uint8_t cpu;
};

/* Marks those of @records, native and the first at @index, that it rejects. Returns how many. */
size_t latency_verdict_apply(const struct latency_verdict *verdict, uint64_t index,
			     struct ft_record *records, size_t count);

enum decision_kind {
	DECISION_MOVE,
	DECISION_BLOCKED_MOVE,
	DECISION_HOLE,
	DECISION_OUTLIER,
	DECISION_IMPLAUSIBLE,
};

/* Indexes count records in the order that the moves so far have left them in. */
struct sanitizer_decision {
	enum decision_kind kind;
	uint64_t index;
	union {
		struct {
			uint64_t from; /* where the record stands that belongs at the index */
			uint32_t seq;
			uint32_t expected;
		} order;
		struct {
			uint64_t previous;
			uint64_t time;
			uint64_t next;
			uint8_t cpu;
		} outlier;
		struct latency_verdict implausible;
	};
};

struct sanitizer_settings {
	double cycles_per_ns; /* 0 skips rule 3 */
	bool ties_in_order;
	bool foreign; /* records come and go in the other byte order */
	bool scalar_only;
	/*
	 * For a stream that may have been cleaned before, which a second cleaning would change. The
	 * first spares each record that a mark follows, which are the only ones that rule 1 would
	 * now judge otherwise. The second is for when a mark is known of in advance.
	 */
	bool heeds_marks;
	bool only_rule_3;
	uint64_t first_index; /* of the first record fed; see sanitizer_join() */
	/* Optional: is told of each decision. Non-zero ends the cleaning with that value. */
	int (*observe)(void *observer, const struct sanitizer_decision *decision);
	void *observer;
};

struct sanitizer_settings sanitizer_settings_for(const struct trace_clock *clock, bool big_endian);

/*
 * Records are emitted in their final order and unmarked, in spans of any length. Every verdict
 * comes later, most within the same sanitizer_feed(), and names records by their index in that
 * order. Each returns 0 or a negative errno, which ends the cleaning.
 */
struct sanitizer_output {
	int (*emit)(void *context, const struct ft_record *records, size_t count);
	int (*mark)(void *context, uint64_t index);
	int (*reread)(void *context, uint64_t index, struct ft_record *records, size_t count);
	/* Instead of reread, for an output that cannot. It counts these marks itself. */
	int (*mark_latencies)(void *context, const struct latency_verdict *verdict);
};

struct sanitizer;

struct sanitizer *sanitizer_new(const struct sanitizer_settings *settings,
				const struct sanitizer_output *output, void *context);
void sanitizer_free(struct sanitizer *sanitizer);

/* Neither allocates. */
int sanitizer_feed(struct sanitizer *sanitizer, const struct ft_record *records, size_t count);
int sanitizer_finish(struct sanitizer *sanitizer);

/* No record below this index will be marked or reread any more. */
uint64_t sanitizer_settled(const struct sanitizer *sanitizer);

/* Whether @record, emitted at @index and given in native byte order, may yet be marked. */
bool sanitizer_is_open(const struct sanitizer *sanitizer, uint64_t index,
		       const struct ft_record *record);

/* Valid at any time, and final after sanitizer_finish(). */
struct sanitizer_counters sanitizer_counters(const struct sanitizer *sanitizer);

/*
 * For working on several parts of a stream at once. A second sanitizer starts some way before its
 * part, a snapshot @from is taken where the part begins, and it is @to where the part ends. If
 * @sanitizer, fed up to that beginning, is in the snapshot's state, it takes on all that happened
 * in the part, emitting nothing. If not, it returns false and must be fed the part itself.
 */
struct sanitizer *sanitizer_snapshot(const struct sanitizer *sanitizer); /* never to be fed */
bool sanitizer_join(struct sanitizer *sanitizer, const struct sanitizer *from,
		    const struct sanitizer *to);
