// SPDX-License-Identifier: GPL-2.0-only
/* The table of causes: whose fault each moment was, given what a thread and its CPU did. */
#include "analyze/explain/follow_state.h"
#include "base/common.h"

/* Explains the time up to the end of @segment, whose start is filled in here. */
static int extend(const struct blame *blame, struct open_turn *open, struct segment segment)
{
	struct segment *growing = &open->growing;
	int err = 0;

	if (segment.end <= growing->end)
		return 0;
	segment.start = growing->end;
	if (segment.cause == growing->cause && same_culprit(segment.by, growing->by))
		segment.start = growing->start;
	else if (growing->start < growing->end)
		err = blame->sink(blame->context, &open->turn, growing);
	*growing = segment;
	if (!err && segment.end == open->turn.end)
		err = blame->sink(blame->context, &open->turn, growing);
	return err;
}

/* Without a look at interrupts. @doing is RUNNING, TIMER, or DISPATCH for a ready thread. */
static enum cause cause_under(const struct tenure *tenure, enum cause doing, uint32_t utid,
			      int16_t priority)
{
	if (tenure->is_lost || (doing == CAUSE_RUNNING && tenure->utid != utid))
		return CAUSE_UNKNOWN;
	if (doing != CAUSE_DISPATCH)
		return doing;
	if (tenure->is_throttled && priority >= 0 && priority < FIRST_ORDINARY_PRIORITY)
		return CAUSE_THROTTLED;
	/* LITMUS^RT records only real-time tasks, and no priorities, so any of them counts. */
	return tenure->utid && tenure->priority <= priority ? CAUSE_PREEMPTED : CAUSE_DISPATCH;
}

static struct segment judge(const struct blame *blame, const struct cpu_moment *moment,
			    enum cause doing, uint32_t utid, int16_t priority)
{
	const struct tenure *tenure = moment->tenure;
	enum cause cause = cause_under(tenure, doing, utid, priority);
	struct segment segment = { .end = moment->end, .cause = cause, .priority = priority };

	if (cause == CAUSE_UNKNOWN || cause == CAUSE_THROTTLED)
		return segment;
	if (moment->interruption && cause != CAUSE_PREEMPTED) {
		segment.cause = cause == CAUSE_TIMER ? CAUSE_TIMER : CAUSE_INTERRUPT;
		segment.by = (struct culprit){ CULPRIT_HANDLER, moment->interruption->handler };
	} else if (cause != CAUSE_RUNNING && (tenure->utid || blame->stock)) {
		segment.by = (struct culprit){ CULPRIT_TASK, tenure->utid };
		segment.by_priority = tenure->priority;
	}
	return segment;
}

static int blame_cpu(const struct blame *blame, struct open_turn *open, enum cause doing,
		     unsigned int cpu, int16_t priority, int64_t end)
{
	struct cpu_walk walk;
	struct cpu_moment moment;
	int err = 0;

	if (open->growing.end >= end)
		return 0;
	walk = cpu_log_walk(&blame->cpus[cpu], open->growing.end, end);
	while (!err && cpu_walk_next(&walk, &moment))
		err = extend(blame, open, judge(blame, &moment, doing, open->turn.utid, priority));
	return err;
}

/* Until when the records can be trusted. */
static int64_t known_until(const struct blame *blame, const struct open_turn *open,
			   const struct activity *activity)
{
	if (open->turn.is_unseen || open->is_in_doubt)
		return open->growing.end;
	/* A thread that is off the CPUs may have run on whichever lost records, and slept again. */
	return activity->cause == CAUSE_RUNNING ?
		       TRACE_END :
		       survey_next_gap(blame->survey, open->growing.end).start;
}

int blame_activity(const struct blame *blame, struct open_turn *open,
		   const struct activity *activity, int64_t time)
{
	/* On a stock kernel, only a timer releases a job while its thread sleeps on. */
	bool awaits_timer =
		blame->stock && open->turn.is_job && !open->has_begun && activity->sleeps;
	int64_t end = MIN(time, open->turn.end),
		known = MIN(end, known_until(blame, open, activity));
	int err;

	open->has_begun |= !activity->goes_on;
	if (awaits_timer) {
		open->timer_end = time;
		open->timer_cpu = activity->cpu;
	}
	/* The handler that fires a timer is yet to be logged, and so is a long sleep's waker. */
	if (time < open->turn.end &&
	    (awaits_timer ? !activity->goes_on :
			    activity->goes_on && activity->cause == CAUSE_BLOCKED))
		return 0;
	open->is_in_doubt = activity->goes_on && (open->is_in_doubt || known < end);
	err = blame_cpu(blame, open, CAUSE_TIMER, open->timer_cpu, activity->priority,
			MIN(known, open->timer_end));
	if (!err && (activity->cause == CAUSE_RUNNING || activity->cause == CAUSE_DISPATCH))
		err = blame_cpu(blame, open, activity->cause, activity->cpu, activity->priority,
				known);
	else if (!err)
		err = extend(blame, open,
			     (struct segment){ .end = known,
					       .cause = activity->cause,
					       .by = activity->waker,
					       .priority = activity->priority });
	return err ?: extend(blame, open, (struct segment){ .end = end, .cause = CAUSE_UNKNOWN });
}
