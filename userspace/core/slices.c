// SPDX-License-Identifier: GPL-2.0-only
/* Pairs each SWITCH_TO with its SWITCH_AWAY, and works out why the task left. */
#include <sys/param.h>

#include "core/schedule_builder.h"

static void switch_to(struct schedule *schedule, uint32_t utid, const struct st_record *record)
{
	struct schedule_builder *builder = schedule->builder;
	struct thread_state *state = &builder->states[utid];
	struct cpu_slices *cpu = &builder->cpus[record->cpu];

	schedule->unmatched_switches += cpu->is_running;
	builder->cpu_count = MAX(builder->cpu_count, record->cpu + 1U);
	state->last_serial = builder->switches++;
	state->last_cpu = record->cpu;
	state->completed_at = SCHEDULE_UNKNOWN;
	state->blocked = false;
	cpu->is_running = true;
	cpu->running = (struct slice){ .start = (int64_t)record->time,
				       .duration = SCHEDULE_UNKNOWN,
				       .serial = state->last_serial,
				       .utid = utid,
				       .job = record->job,
				       .priority = record_priority(record),
				       .cpu = record->cpu,
				       .end_state = ST_STATE_END };
}

static enum st_state end_state_of(const struct thread_state *state, const struct st_record *away)
{
	bool completed = state->completed_at != SCHEDULE_UNKNOWN;

	if (st_is_stock(away))
		return st_state(away);
	if (completed && state->released_job == away->job &&
	    (int64_t)away->time - state->completed_at > NEXT_JOB_NS)
		completed = false;
	return completed || state->blocked ? ST_STATE_SLEEPING : ST_STATE_RUNNABLE;
}

/* Passes on the slice that has ended, and puts the running one, if there is one, in its place. */
static int move_up(const struct schedule_builder *builder, struct cpu_slices *cpu)
{
	int err = 0;

	if (cpu->has_ended && builder->visitor.slice)
		err = builder->visitor.slice(builder->context, &cpu->ended,
					     cpu->is_running ? &cpu->running : NULL);
	cpu->ended = cpu->running;
	cpu->has_ended = cpu->is_running;
	cpu->is_running = false;
	return err;
}

/* The running slice's SWITCH_AWAY is lost, so it is none. */
static void lose_slice(struct schedule *schedule, struct cpu_slices *cpu)
{
	schedule->unmatched_switches += cpu->is_running;
	cpu->is_running = false;
}

static int switch_away(struct schedule *schedule, uint32_t utid, const struct st_record *record)
{
	struct cpu_slices *cpu = &schedule->builder->cpus[record->cpu];

	if (!cpu->is_running || cpu->running.utid != utid) {
		lose_slice(schedule, cpu);
		return 0;
	}
	cpu->running.duration = (int64_t)record->time - cpu->running.start;
	cpu->running.end_state = end_state_of(&schedule->builder->states[utid], record);
	return move_up(schedule->builder, cpu);
}

/* LITMUS^RT's plugins log a block or a completion before the SWITCH_AWAY, or after it. */
static void suspend(struct schedule_builder *builder, uint32_t utid, const struct st_record *record)
{
	struct thread_state *state = &builder->states[utid];
	struct cpu_slices *cpu = &builder->cpus[state->last_cpu];

	if (cpu->has_ended && cpu->ended.utid == utid && cpu->ended.serial == state->last_serial)
		cpu->ended.end_state = ST_STATE_SLEEPING;
	else if (record->type == ST_BLOCK)
		state->blocked = true;
	else
		state->completed_at = (int64_t)record->time;
}

int slices_feed(struct schedule *schedule, uint32_t utid, const struct st_record *record)
{
	if (record->type == ST_SWITCH_AWAY)
		return switch_away(schedule, utid, record);
	if (record->type == ST_SWITCH_TO)
		switch_to(schedule, utid, record);
	else if ((record->type == ST_BLOCK && !st_is_stock(record)) ||
		 record->type == ST_COMPLETION)
		suspend(schedule->builder, utid, record);
	else if (record->type == ST_RESUME)
		schedule->builder->states[utid].blocked = false;
	else if (record->type == ST_RELEASE)
		schedule->builder->states[utid].released_job = record->job;
	else if (record->type == ST_LOSS_BEGIN)
		lose_slice(schedule, &schedule->builder->cpus[record->cpu]);
	return 0;
}

int slices_finish(struct schedule *schedule)
{
	struct schedule_builder *builder = schedule->builder;
	int err = 0;

	for (struct cpu_slices *cpu = builder->cpus; cpu < builder->cpus + builder->cpu_count;
	     cpu++)
		while (!err && (cpu->has_ended || cpu->is_running))
			err = move_up(builder, cpu);
	return err;
}

int schedule_find_cpu(const struct schedule *schedule, uint16_t short_pid, int64_t time)
{
	int found = SCHEDULE_UNKNOWN, candidates = 0;

	for (unsigned int number = 0; number < schedule->builder->cpu_count; number++) {
		const struct cpu_slices *cpu = &schedule->builder->cpus[number];
		const struct slice *slice = cpu->is_running ? &cpu->running : &cpu->ended;

		if ((cpu->is_running ||
		     (cpu->has_ended && slice->start + slice->duration == time)) &&
		    (uint16_t)schedule->threads[slice->utid].pid == short_pid)
			found = candidates++ ? SCHEDULE_UNKNOWN : (int)number;
	}
	return found;
}
