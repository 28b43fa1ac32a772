// SPDX-License-Identifier: GPL-2.0-only
/*
 * Only the record that ends an activity tells all about it: on which CPU a wait ended, or what woke
 * the thread. So an activity is explained when it ends, from the logs of the CPUs. To keep those
 * short, long activities are explained in instalments, with what the survey saw of their ends.
 */
#include <stdlib.h>

#include "analyze/explain/follow_state.h"
#include "analyze/explain/pid_map.h"
#include "base/common.h"
#include "base/message.h"

#define ALL_DONE 1
#define CAN_SKIP 2

struct pass {
	struct blame blame;
	struct follower *follower;
	const struct schedule *surveyed;
	struct survey *survey;
	struct followed_thread *threads; /* by utid, as many as the survey has */
	struct time_queue *turns;
	const struct turn *next_turn;
	size_t open_turns;
	struct headway headway;
	uint64_t bookmark_due;
	struct pid_map pids;
};

static int open_turns(struct pass *pass, int64_t time)
{
	for (; pass->next_turn && pass->next_turn->start <= time;
	     pass->next_turn = time_queue_next(pass->turns)) {
		struct turn turn = *pass->next_turn;
		struct followed_thread *thread = &pass->threads[turn.utid];
		struct open_turn *open;

		turn.end = MIN(turn.end, pass->surveyed->end);
		if (turn.start >= turn.end)
			continue;
		open = malloc(sizeof(*open));
		if (!open)
			return -ENOMEM;
		*open = (struct open_turn){ .turn = turn,
					    .growing = { .start = turn.start, .end = turn.start } };
		*(thread->first ? &thread->last->next : &thread->first) = open;
		thread->last = open;
		pass->open_turns++;
	}
	return 0;
}

static bool is_waking(const struct st_record *record)
{
	return record->type == ST_RESUME || record->type == ST_WAKING ||
	       record->type == ST_TIMER_FIRED;
}

/* @ender is the record that ends the activity, and has no type if none does. */
static enum cause doing_until(const struct pass *pass, const struct followed_thread *thread,
			      const struct st_record *ender)
{
	bool is_asleep = thread->is_asleep;

	if (thread->where.is_running || ender->type == ST_SWITCH_AWAY)
		return CAUSE_RUNNING;
	if (thread->era != pass->headway.era)
		is_asleep = is_waking(ender) || (is_asleep && ender->type != ST_SWITCH_TO);
	return is_asleep ? CAUSE_BLOCKED : thread->is_throttled ? CAUSE_THROTTLED : CAUSE_DISPATCH;
}

static struct activity activity_until(const struct pass *pass, const struct followed_thread *thread,
				      const struct st_record *ender)
{
	struct activity activity = { .cause = doing_until(pass, thread, ender),
				     .priority = thread->priority,
				     .cpu = thread->where.cpu };

	activity.sleeps = activity.cause == CAUSE_BLOCKED ||
			  (activity.cause == CAUSE_THROTTLED && thread->has_yielded);
	if (ender->type == ST_SWITCH_AWAY ||
	    (ender->type == ST_SWITCH_TO && activity.cause == CAUSE_DISPATCH) ||
	    (activity.sleeps && ender->type && ender->type != ST_SWITCH_TO))
		activity.cpu = ender->cpu;
	if (!thread->era && st_is_stock(ender))
		activity.priority = (int16_t)st_priority(ender);
	return activity;
}

/* Explains the thread's open turns up to @time, and closes those that end by then. */
static int explain_turns(struct pass *pass, struct followed_thread *thread,
			 const struct activity *activity, int64_t time)
{
	int err = 0;

	for (struct open_turn **link = &thread->first, *open; !err && (open = *link);) {
		err = blame_activity(&pass->blame, open, activity, time);
		if (open->turn.end > time) {
			thread->last = open;
			link = &open->next;
			continue;
		}
		*link = open->next;
		free(open);
		pass->open_turns--;
	}
	return err;
}

static int end_activity(struct pass *pass, struct followed_thread *thread,
			const struct st_record *ender)
{
	struct activity activity;

	if (!thread->first)
		return 0;
	activity = activity_until(pass, thread, ender);
	return explain_turns(pass, thread, &activity, (int64_t)ender->time);
}

/* Explains up to the last checkpoint, so that the logs need reach back no further. */
static int pass_checkpoint(struct pass *pass, int64_t time)
{
	static const struct st_record none;
	int err = 0;

	for (uint32_t utid = 0; utid < pass->survey->threads.count && !err; utid++) {
		struct followed_thread *thread = &pass->threads[utid];
		const struct st_record *ender;
		struct activity activity;

		if (!thread->first)
			continue;
		/* A stock kernel's threads sleep until their first record. */
		thread->is_asleep |= !thread->era && pass->blame.stock;
		ender = survey_foresee(pass->survey, &thread->where, utid,
				       thread->is_asleep || thread->has_yielded);
		activity = activity_until(pass, thread, ender ?: &none);
		activity.goes_on = true;
		err = explain_turns(pass, thread, &activity, pass->headway.checkpoint);
	}
	for (size_t cpu = 0; cpu < FT_MAX_CPUS; cpu++)
		cpu_log_forget(&pass->blame.cpus[cpu], pass->headway.checkpoint);
	pass->headway.checkpoint = time;
	return err;
}

static int find_waker(struct pass *pass, const struct st_record *waking, struct culprit *waker)
{
	const struct thread *threads = pass->surveyed->threads;
	int64_t id = pass->blame.cpus[waking->cpu].now.utid;

	if (st_detail(waking)) {
		id = handlers_find(&pass->survey->handlers, waking);
		*waker = (struct culprit){ CULPRIT_HANDLER, id };
		return (int)MIN(id, 0);
	}
	if (threads[id].pid != waking->word)
		id = schedule_find_thread(pass->surveyed, waking->word, (int64_t)waking->time);
	*waker = id > 0 && threads[id].pid == waking->word ? (struct culprit){ CULPRIT_TASK, id } :
							     (struct culprit){ 0 };
	return 0;
}

/* A waker can come while the thread is still on its way out, and then it never really sleeps. */
static int wake(struct pass *pass, struct followed_thread *thread, const struct st_record *record)
{
	struct activity activity;
	int err = 0;

	if (record->type == ST_RESUME && thread->is_woken)
		thread->is_asleep = false;
	activity = activity_until(pass, thread, record);
	thread->is_woken = record->type != ST_RESUME;
	thread->is_asleep = false;
	if (!thread->first || activity.cause != CAUSE_BLOCKED)
		return 0;
	if (record->type == ST_WAKING)
		err = find_waker(pass, record, &activity.waker);
	return err ?: explain_turns(pass, thread, &activity, (int64_t)record->time);
}

static int take_switch(struct pass *pass, uint32_t utid, const struct st_record *record)
{
	struct followed_thread *thread = &pass->threads[utid];
	int err = cpu_log_feed(&pass->blame.cpus[record->cpu], utid, record, pass->open_turns) ?:
			  end_activity(pass, thread, record);

	if (record->type == ST_SWITCH_TO) {
		thread->is_asleep = thread->is_throttled = false;
		thread->has_yielded = thread->is_woken = false;
	} else if (st_is_stock(record)) {
		thread->is_asleep = st_state(record) != ST_STATE_RUNNABLE &&
				    st_state(record) != ST_STATE_PREEMPTED;
	}
	return err;
}

static int take_throttling(struct pass *pass, struct followed_thread *thread,
			   const struct st_record *record)
{
	bool begins = record->type == ST_THROTTLE;
	int err = 0;

	if (st_detail(record) == ST_THROTTLE_CPU)
		return cpu_log_feed(&pass->blame.cpus[record->cpu], 0, record, pass->open_turns);
	/* A thread whose first record this is has been waiting for its period. */
	if (!begins && !thread->era)
		thread->is_throttled = thread->has_yielded = true;
	if (!thread->where.is_running && !thread->is_asleep)
		err = end_activity(pass, thread, record);
	thread->is_throttled = begins && record->word;
	thread->has_yielded = thread->is_throttled && st_detail(record) == ST_THROTTLE_YIELD;
	return err;
}

static int take_interrupt(struct pass *pass, const struct st_record *record)
{
	int64_t handler;

	if (!pass->open_turns)
		return 0;
	handler = handlers_find(&pass->survey->handlers, record);
	return handler < 0 ? (int)handler :
			     cpu_log_interrupt(&pass->blame.cpus[record->cpu], record, handler);
}

/* LITMUS^RT's plugins log a block or a completion before the SWITCH_AWAY, or just after it. */
static int suspend(struct pass *pass, uint32_t utid, const struct st_record *record)
{
	struct followed_thread *thread = &pass->threads[utid];
	struct cpu_log *cpu = &pass->blame.cpus[record->cpu];
	int err = thread->where.is_running ? 0 : end_activity(pass, thread, record);

	thread->is_asleep |= record->type == ST_BLOCK;
	if (!err && record->type == ST_COMPLETION && st_forced(record) && cpu->now.utid == utid)
		err = cpu_log_feed(cpu, utid, record, pass->open_turns);
	return err;
}

static int dispatch(struct pass *pass, uint32_t utid, const struct st_record *record)
{
	struct followed_thread *thread = &pass->threads[utid];

	switch (record->type) {
	case ST_SWITCH_TO:
	case ST_SWITCH_AWAY:
		return take_switch(pass, utid, record);
	case ST_BLOCK:
	case ST_COMPLETION:
		return st_is_stock(record) ? 0 : suspend(pass, utid, record);
	case ST_RESUME:
	case ST_WAKING:
	case ST_TIMER_FIRED:
		return wake(pass, thread, record);
	case ST_TIMER_SET:
		thread->is_woken = false;
		return 0;
	case ST_THROTTLE:
	case ST_REPLENISH:
		return take_throttling(pass, thread, record);
	case ST_INTERRUPT:
		return take_interrupt(pass, record);
	case ST_IRQ_NAME:
		return handlers_feed(&pass->survey->handlers, record);
	case ST_LOSS_BEGIN:
	case ST_LOSS_END:
		pass->headway.era++;
		return cpu_log_feed(&pass->blame.cpus[record->cpu], 0, record, pass->open_turns);
	default:
		return 0;
	}
}

/* NULL unless it would spare the pass many records. */
static const struct bookmark *next_shortcut(const struct pass *pass)
{
	const struct bookmark *bookmark;

	if (pass->open_turns || !pass->next_turn)
		return NULL;
	bookmark = bookmark_before(pass->follower, pass->next_turn->start);
	return bookmark && bookmark->headway.records >= pass->headway.records + LONG_WAIT_RECORDS ?
		       bookmark :
		       NULL;
}

static int leave_bookmark(struct pass *pass)
{
	int err = bookmark_add(pass->follower, &pass->headway, pass->threads, pass->blame.cpus);

	pass->bookmark_due = bookmark_due(pass->follower);
	return err;
}

static int take_record(void *context, const struct st_record *record, uint32_t pid, int64_t time)
{
	struct pass *pass = context;
	struct headway *headway = &pass->headway;
	const struct pid_holder *holder;
	struct followed_thread *thread;
	int err = 0;

	if (record->type <= ST_PARAM)
		return 0;
	holder = pid_map_find(&pass->pids, pid, headway->records + 1);
	/*
	 * A record that the survey has not seen can come only from a file that has changed since.
	 */
	if ((!pass->next_turn && !pass->open_turns) || !holder)
		return ALL_DONE;
	if (headway->records >= pass->bookmark_due && time > headway->time)
		err = leave_bookmark(pass);
	if (!err && pass->next_turn && pass->next_turn->start <= time)
		err = open_turns(pass, time);
	err = err ?: dispatch(pass, holder->utid, record);
	headway->time = time;
	thread = &pass->threads[holder->utid];
	whereabouts_update(&thread->where, record, ++headway->records);
	if (st_is_stock(record))
		thread->priority = (int16_t)st_priority(record);
	if (record->type != ST_RELEASE)
		thread->era = headway->era;
	if (err || headway->records % LONG_WAIT_RECORDS)
		return err;
	return pass_checkpoint(pass, time) ?: next_shortcut(pass) ? CAN_SKIP : 0;
}

static int take_records(struct pass *pass)
{
	int err;

	do {
		const struct bookmark *bookmark = next_shortcut(pass);

		if (bookmark) {
			pass->headway = bookmark->headway;
			if (bookmark_restore(pass->follower, bookmark, pass->threads,
					     pass->blame.cpus))
				return -ENOMEM;
		}
		err = merger_run(pass->follower->merger, bookmark ? bookmark->headway.time + 1 : 0,
				 take_record, pass);
	} while (err == CAN_SKIP);
	return err == ALL_DONE ? 0 : err;
}

static int finish(struct pass *pass)
{
	int err = open_turns(pass, pass->surveyed->end);

	for (size_t utid = 0; utid < pass->survey->threads.count && !err; utid++)
		err = end_activity(pass, &pass->threads[utid],
				   &(struct st_record){ .time = pass->surveyed->end });
	return err;
}

static void free_pass(struct pass *pass)
{
	for (size_t utid = 0; utid < pass->survey->threads.count; utid++) {
		for (struct open_turn *open = pass->threads[utid].first, *next; open; open = next) {
			next = open->next;
			free(open);
		}
	}
	for (size_t cpu = 0; cpu < FT_MAX_CPUS; cpu++)
		cpu_log_free(&pass->blame.cpus[cpu]);
	free(pass->threads);
	free(pass->pids.holders.items);
}

int follow_turns(struct follower *follower, struct time_queue *turns, segment_sink *sink,
		 void *context)
{
	struct survey *survey = follower->survey;
	struct pass pass = { .blame = { .survey = survey,
					.stock = follower->surveyed->stock,
					.sink = sink,
					.context = context },
			     .follower = follower,
			     .survey = survey,
			     .turns = turns,
			     .headway.era = 1,
			     .bookmark_due = follower->leaves_bookmarks ? bookmark_due(follower) :
									  UINT64_MAX,
			     .surveyed = follower->surveyed };
	int err = time_queue_sort(turns);

	pass.next_turn = err ? NULL : time_queue_next(turns);
	if (!pass.next_turn)
		return err;
	pass.threads = calloc(survey->threads.count, sizeof(*pass.threads));
	if (!pass.threads)
		return fail_errno(ENOMEM, "%s", follower->run->name);
	if (!follower->merger)
		err = merger_open(&follower->merger, follower->run);
	err = err ?: pid_map_fill(&pass.pids, survey, pass.surveyed);
	err = err ?: take_records(&pass) ?: finish(&pass);
	free_pass(&pass);
	return err == -ENOMEM ? fail_errno(ENOMEM, "%s", follower->run->name) : err;
}

void follower_close(struct follower *follower)
{
	merger_close(follower->merger);
	bookmarks_free(follower);
}
