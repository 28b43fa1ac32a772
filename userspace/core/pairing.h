/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Turns one stream's clean records into samples, for all events in one pass. Every START gives one
 * sample, whose verdict says whether it is a measurement.
 */
#pragma once

#include "core/clock.h"
#include "core/events.h"

enum verdict {
	VERDICT_KEPT,
	VERDICT_NOT_RT, /* no real-time task was involved */
	VERDICT_INTERRUPTED,
	VERDICT_INCOMPLETE, /* its END never came */
	VERDICT_GAP, /* records were lost after its START */
	VERDICT_MARKED, /* the sanitizer rejected a record of its CPU after its START */
	VERDICT_BACKWARDS, /* its END is not later than its START */
	VERDICT_IMPLAUSIBLE, /* a latency that rule 3 rejected */
	VERDICTS,
};

/* Every START and every single value gives exactly one. Only VERDICT_KEPT is a measurement. */
struct sample {
	uint64_t duration; /* in ticks, or a single value's ns: see sample_ns() */
	uint64_t time, end; /* the time fields of START and END, not unwrapped; 0 for a value */
	union {
		struct {
			uint64_t first, last; /* indices in the stream */
		};
		/* A job's WAKEUP or RESPONSE lies in no stream. */
		struct {
			uint64_t number;
			uint32_t pid, utid;
		} job;
	};
	uint16_t pid; /* of the first record, like cpu and event */
	uint16_t event;
	unsigned int verdict : 8;
	unsigned int cpu : 24;
};

/* Whether its duration is known, though it was left out. It may have been the worst case. */
static inline bool sample_is_measured_but_left_out(const struct sample *sample)
{
	return sample->verdict == VERDICT_INTERRUPTED || sample->verdict == VERDICT_IMPLAUSIBLE;
}

/* Whether @marked is what cleaning made of the @raw record. */
static inline bool is_original_of(const struct ft_record *raw, const struct ft_record *marked)
{
	return raw->seq == marked->seq && raw->cpu == marked->cpu &&
	       ft_time(raw) == ft_time(marked);
}

#define PAIRING_ALL_PIDS 65536

struct pairing_settings {
	bool all_tasks; /* --tasks all */
	bool keep_interrupted;
	bool ties_in_order; /* clock_allows_ties() */
	bool ignores_other_ids; /* records that the table has no event for need no count */
	uint8_t max_skipped; /* a pair matched by pid ignores so many other records of its task */
	/*
	 * How many tasks can be inside a pair matched by pid at once: a power of two, at 68 bytes
	 * each. Further STARTs are incomplete.
	 */
	unsigned int max_tasks;
	uint64_t first_index; /* of the first record that it is fed */
	/* Optional: whether the @marked record at @index is a latency that rule 3 rejected. */
	bool (*is_rejected_latency)(void *finder, uint64_t index, const struct ft_record *marked);
	void *finder;
	bool latencies_are_true; /* such a latency then counts as if it were not marked */
};

/* Gets samples in the order of their last records. Non-zero ends the feed with that value. */
typedef int sample_sink(void *context, const struct sample *samples, size_t count);

/*
 * A reader that only counts samples can spare the pairing the work of writing most of them out. An
 * event's kept and not_rt samples that are shorter than the end may be counted here instead.
 */
struct duration_counters {
	uint64_t end;
	uint64_t *kept; /* by duration */
	uint64_t not_rt;
};

struct pairing;

/* About 60 KB with the built-in events, of which a stream of one CPU touches 2. */
struct pairing *pairing_new(const struct event_table *events,
			    const struct pairing_settings *settings, sample_sink *sink,
			    void *context);
void pairing_free(struct pairing *pairing);
/* Forgets all that it was fed. */
void pairing_reset(struct pairing *pairing);

/* There are @counters for each event id, and the sink may change them. NULL ends their use. */
void pairing_count_into(struct pairing *pairing, struct duration_counters *counters);

/* Neither allocates, and each has passed on all that it decided when it returns. */
int pairing_feed(struct pairing *pairing, const struct ft_record *records, size_t count);
int pairing_finish(struct pairing *pairing);

/* No sample spans this point, as if records were lost here. */
void pairing_break(struct pairing *pairing);

/*
 * Whether later records can change the verdict of a START before index @end. No earlier record
 * ever does, so a stream can be paired from any point on.
 */
bool pairing_is_undecided(const struct pairing *pairing, uint64_t end);

/* Counts by id, among which is every record whose id the event table lacks. */
const uint64_t *pairing_unpaired(const struct pairing *pairing);

/* As a column is called: "not_rt", "interrupted"... */
const char *verdict_name(enum verdict verdict);

/* How many units of @event's durations make a second; 0 if that is unknown. */
static inline double duration_hz(const struct event *event, const struct trace_clock *clock)
{
	return event->kind == EVENT_VALUE ? 1e9 : clock->hz;
}

/* Where duration_hz() is 0, the result stays in ticks. */
static inline double sample_ns(const struct sample *sample, const struct event_table *events,
			       const struct trace_clock *clock)
{
	return ticks_to_ns((double)sample->duration,
			   duration_hz(&events->events[sample->event], clock));
}
