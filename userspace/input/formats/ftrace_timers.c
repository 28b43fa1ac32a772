// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/common.h"
#include "input/formats/ftrace_timers.h"

/* NTP changes the rate of the kernel's clocks by at most one part in this many. */
#define DRIFT_PARTS 2000
#define OFFSET_STEP_NS 1000
/* An expiry's "now" was read before the event, and a hypervisor can make that long ago. */
#define MOST_NS_STALE (30 * NS_PER_S)
/*
 * So was the "now" that a clock was first seen by. CLOCK_MONOTONIC on a trace of its own needs
 * none.
 */
#define MOST_NS_FIRST_STALE NS_PER_S
/* Sums of times below this do not overflow. A timer that is never due lies above it. */
#define LATEST_TIME (1LL << 61)

static int compare_timers(const void *left, const void *right)
{
	const struct ftrace_timer *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return (int)a->user - (int)b->user;
}

static struct ftrace_timer *find(struct ftrace_timers *timers, uint64_t address, uint32_t user)
{
	struct ftrace_timer key = { .address = address, .user = user }, *timer;
	struct ftrace_timer **place = tsearch(&key, &timers->tree, compare_timers);

	if (!place)
		abort();
	if (*place == &key) {
		key.number = timers->count++;
		*place = memcpy(ftrace_allocate(sizeof(key)), &key, sizeof(key));
	}
	timer = *place;
	if (timer->pass != timers->pass)
		timer->started_at = timer->owner = timer->has_expired = 0;
	timer->pass = timers->pass;
	return timer;
}

struct ftrace_timer *ftrace_timer_at(struct ftrace_timers *timers, uint64_t address)
{
	return find(timers, address, 0);
}

void ftrace_timers_begin_pass(struct ftrace_timers *timers, const char *trace_clock)
{
	timers->pass++;
	timers->is_monotonic = !strcmp(trace_clock, "mono");
	timers->clock_count = MAX(timers->clock_count, timers->is_monotonic);
}

static int64_t drift_since(const struct ftrace_timers *timers, const struct ftrace_clock *clock,
			   int64_t time)
{
	return timers->is_monotonic ? 0 : llabs(time - clock->read_at) / DRIFT_PARTS;
}

/* The clock that the trace's time was just seen to be @ahead of, which may be a new one. */
static struct ftrace_clock *identify_clock(struct ftrace_timers *timers, int64_t time,
					   int64_t ahead)
{
	struct ftrace_clock *best = NULL;

	for (size_t i = 0; i < timers->clock_count; i++) {
		struct ftrace_clock *clock = &timers->clocks[i];
		int64_t drift = drift_since(timers, clock, time), excess = ahead - clock->bound;
		int64_t slack = timers->is_monotonic && !i ? NS_PER_MS : MOST_NS_FIRST_STALE;

		if (excess > -slack - drift && excess < MOST_NS_STALE + drift &&
		    (!best || llabs(excess) < llabs(ahead - best->bound)))
			best = clock;
	}
	if (best || timers->clock_count == FTRACE_MOST_CLOCKS)
		return best;
	best = &timers->clocks[timers->clock_count++];
	*best = (struct ftrace_clock){ .bound = ahead, .read_at = time };
	return best;
}

/*
 * Each expiry shows both clocks, the timer's a little stale. So the least difference is the best.
 */
static void measure_offset(struct ftrace_timers *timers, const struct ftrace_event *entry)
{
	int64_t ahead = entry->time - entry->timer_time, from = entry->timer_time;
	struct ftrace_clock *clock = identify_clock(timers, entry->time, ahead);

	if (!clock || (timers->is_monotonic && clock == timers->clocks))
		return;
	clock->bound = MIN(ahead, clock->bound + drift_since(timers, clock, entry->time));
	clock->read_at = entry->time;
	for (; clock->steps.count; clock->steps.count--) {
		const struct ftrace_step *last = &clock->steps.items[clock->steps.count - 1];
		int64_t excess = last->offset - clock->bound;

		if (excess <= 0 && excess >= -OFFSET_STEP_NS)
			return;
		/* Drift can explain it. Otherwise that step rested on a stale reading. */
		if (from > last->from &&
		    excess <= drift_since(timers, clock, last->from + last->offset))
			break;
		from = MIN(from, last->from);
	}
	if (array_add(&clock->steps, (struct ftrace_step){ from, clock->bound }))
		abort();
}

static int64_t on_trace_clock(const struct ftrace_clock *clock, int64_t own_time)
{
	size_t low = 0, high = clock->steps.count;

	while (high - low > 1) {
		size_t middle = (low + high) / 2;

		if (clock->steps.items[middle].from <= own_time)
			low = middle;
		else
			high = middle;
	}
	return own_time + (high ? clock->steps.items[low].offset : 0);
}

static bool is_a_time(int64_t time)
{
	return time > 0 && time < LATEST_TIME;
}

/* Clocks lie far apart, so an event's is the one that puts its timer_time nearest to its time. */
static int64_t convert(const struct ftrace_timers *timers, const struct ftrace_event *event,
		       int64_t own_time)
{
	const struct ftrace_clock *best = NULL;
	int64_t least = INT64_MAX;

	for (size_t i = 0; i < timers->clock_count; i++) {
		int64_t distance =
			llabs(on_trace_clock(&timers->clocks[i], event->timer_time) - event->time);

		best = distance < least ? &timers->clocks[i] : best;
		least = MIN(least, distance);
	}
	return best ? MAX(on_trace_clock(best, own_time), 1) : 0;
}

static void note_restart(struct ftrace_timer *use, const struct ftrace_timer *timer,
			 const struct ftrace_event *start, int64_t due)
{
	uint64_t step = llabs(start->timer_time - timer->own_due);

	while (step) {
		uint64_t rest = use->common_step % step;

		use->common_step = step;
		step = rest;
	}
	use->restarts += use->pass == 1;
	use->longest_lead = MAX(use->longest_lead, due - start->time);
}

int64_t ftrace_timer_start(struct ftrace_timers *timers, const struct ftrace_event *event)
{
	struct ftrace_timer *timer;
	int64_t due;

	if (event->timer_kind == ST_TIMER_FOREIGN)
		return 0;
	timer = ftrace_timer_at(timers, event->timer);
	if (!is_a_time(event->timer_time))
		return timer->started_at = timer->has_expired = 0;
	due = convert(timers, event, event->timer_time);
	if (timer->has_expired && event->pid && timer->starter == event->pid &&
	    event->timer_kind != ST_TIMER_SLEEP)
		note_restart(find(timers, event->timer, event->pid), timer, event, due);
	timer->starter = event->pid;
	timer->started_at = event->time;
	timer->own_due = event->timer_time;
	timer->has_expired = false;
	return due;
}

int64_t ftrace_timer_expire(struct ftrace_timers *timers, const struct ftrace_event *event,
			    int64_t last_loss)
{
	struct ftrace_timer *timer;
	int64_t started_at;

	if (!is_a_time(event->timer_time))
		return 0;
	if (timers->pass == 1)
		measure_offset(timers, event);
	if (event->timer_kind == ST_TIMER_FOREIGN)
		return 0;
	timer = ftrace_timer_at(timers, event->timer);
	started_at = timer->started_at;
	timer->started_at = 0;
	/* A later start may be among the events that were lost. */
	if (!started_at || started_at < last_loss || timer->own_due > event->timer_time)
		return 0;
	timer->has_expired = true;
	return convert(timers, event, timer->own_due);
}

/*
 * The kernel moves a periodic timer on by whole intervals, to the first time that is still ahead.
 */
uint64_t ftrace_timer_interval(struct ftrace_timers *timers, uint64_t address, uint32_t pid)
{
	const struct ftrace_timer *use = find(timers, address, pid);
	int64_t step = (int64_t)use->common_step;

	return use->restarts >= 2 && use->longest_lead < step + step / 2 ? step : 0;
}

/* The scheduler's clock times these, so they are a period apart only on average. */
uint64_t ftrace_timer_note_yield(struct ftrace_timers *timers, const struct ftrace_event *start,
				 bool is_yield)
{
	struct ftrace_timer *use = find(timers, start->timer, start->pid);
	int64_t step = start->timer_time - use->yielded_until;
	int64_t mean = use->yield_steps ? use->yield_steps_sum / use->yield_steps : 0;

	if (timers->pass == 1 && is_yield && use->yielded_until && step > 0) {
		/* A late job makes a step of several periods. */
		if (step < mean - mean / 4)
			mean = use->yield_steps = use->yield_steps_sum = 0;
		if (!mean || step < mean + mean / 4) {
			use->yield_steps++;
			use->yield_steps_sum += step;
		}
	}
	use->yielded_until = is_yield ? start->timer_time : 0;
	return mean;
}
