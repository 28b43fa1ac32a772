/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the files of the pairing share.
 *
 * Nothing walks the open pairs. A gap, a mark or an interrupt only notes its position, and a
 * pair compares those with its own when it closes. A position is an index plus 1, so 0 is "never".
 */
#pragma once

#include "core/pairing.h"

#define BACKWARDS UINT64_MAX

enum role {
	ROLE_NONE,
	ROLE_IGNORED,
	ROLE_CPU_START,
	ROLE_CPU_END,
	ROLE_VALUE,
	ROLE_PID_START,
	ROLE_LOCK_START,
};

struct record_role {
	uint16_t role;
	uint8_t slot; /* among a CPU's open pairs */
	uint8_t counted_types; /* a bit for each task type that makes a sample count */
};

struct open_pair {
	uint64_t stamp;
	/*
	 * Twice the position of the START, plus 1 if its task type alone makes the sample count. It
	 * is 0 while no pair is open.
	 */
	uint64_t position_and_rt;
};

struct cpu_state {
	uint64_t last_irq, last_mark;
	uint64_t last_trouble; /* the later of those */
	struct open_pair open[];
};

enum task_phase {
	TASK_RUNNING,
	TASK_SUSPENDED, /* since LOCK_SUSPEND */
	TASK_SCHEDULING, /* since SCHED_START */
	TASK_SCHEDULED, /* running, unless another scheduler record follows */
	TASK_GONE, /* its place is free */
};

struct open_task {
	struct sample sample;
	uint64_t time; /* of its latest record, which began the stretch if it is running */
	uint32_t next; /* in its bucket or the free list, plus 1 */
	uint8_t cpu;
	uint8_t phase;
	uint8_t skipped;
	bool interrupted;
};

struct pairing {
	struct pairing_settings settings;
	sample_sink *sink;
	void *context;
	struct duration_counters *counters;
	uint64_t position, last_gap;
	uint32_t next_seq;
	unsigned int irq_mask; /* of a record's flags; 0 if interrupts do not count */
	struct record_role roles[FT_EVENT_IDS];
	/* How many records of each id neither began nor ended a pair. */
	uint64_t unpaired[FT_EVENT_IDS];
	size_t cpu_size;
	char *cpus;
	uint32_t *buckets;
	struct open_task *tasks;
	uint32_t open_tasks, used_tasks, free_tasks;
};

static inline struct cpu_state *cpu_state(const struct pairing *pairing, unsigned int cpu)
{
	return (struct cpu_state *)(pairing->cpus + cpu * pairing->cpu_size);
}

static inline uint32_t *task_bucket(const struct pairing *pairing, unsigned int pid)
{
	return &pairing->buckets[pid & (pairing->settings.max_tasks - 1)];
}

/* Rule 1 cannot mark a CPU's first record, and if unstamped it would give the time since boot. */
static inline bool task_can_open(const struct pairing *pairing, const struct ft_record *start)
{
	return pairing->open_tasks < pairing->settings.max_tasks &&
	       !ft_is_unstamped(start->event, ft_time(start));
}

/* For pairing_is_undecided(). A gap after the position @start settles the verdict. */
static inline bool is_undecided(const struct pairing *pairing, uint64_t start, uint64_t end)
{
	return start && start <= end && start >= pairing->last_gap;
}

static inline uint64_t elapsed(uint64_t from, uint64_t to)
{
	if (__builtin_expect(to >= from, 1))
		return to - from;
	if (wraps_at(32, from, to))
		return to + (1ULL << 32) - from;
	if (wraps_at(FT_TIME_BITS, from, to))
		return to + (1ULL << FT_TIME_BITS) - from;
	return BACKWARDS;
}

/* Samples are written in place and at once: copying one that was built in parts stalls the CPU. */
static inline void put_sample(struct sample *out, const struct ft_record *start, uint64_t position,
			      enum verdict verdict)
{
	*out = (struct sample){ .time = ft_time(start),
				.first = position - 1,
				.last = position - 1,
				.pid = ft_pid(start),
				.event = start->event,
				.cpu = start->cpu,
				.verdict = verdict };
}

static inline unsigned int counts(const struct record_role *role, const struct ft_record *record)
{
	return role->counted_types >> ft_task_type(record) & 1;
}

static inline void put_value(struct sample *out, const struct ft_record *record, uint64_t position,
			     bool wanted)
{
	put_sample(out, record, position, !wanted * VERDICT_NOT_RT);
	out->duration = out->time;
	out->time = 0;
}

static inline void start_pair(struct open_pair *open, const struct record_role *role,
			      const struct ft_record *start, uint64_t position)
{
	open->stamp = start->stamp;
	open->position_and_rt = position << 1 | counts(role, start);
}

static inline uint64_t start_time(const struct open_pair *open)
{
	return ft_time(&(struct ft_record){ .stamp = open->stamp });
}

/*
 * A pair that is kept, or not_rt unless it is @wanted. judge_pair() finds the other verdicts. Task
 * types are hard to predict, so arithmetic chooses and no branch.
 */
static inline void put_measurement(struct sample *out, const struct ft_record *start,
				   uint64_t start_position, const struct ft_record *end,
				   uint64_t end_position, unsigned int wanted)
{
	*out = (struct sample){ .duration = ft_time(end) - ft_time(start),
				.time = ft_time(start),
				.end = ft_time(end),
				.first = start_position - 1,
				.last = end_position - 1,
				.pid = ft_pid(start),
				.event = end->event - 1,
				.cpu = end->cpu,
				.verdict = (wanted ^ 1) * VERDICT_NOT_RT };
}

static inline void note_interrupt(const struct pairing *pairing, const struct ft_record *record,
				  uint64_t position)
{
	if (__builtin_expect(record->flags & pairing->irq_mask, 0)) {
		struct cpu_state *cpu = cpu_state(pairing, record->cpu);

		cpu->last_trouble = cpu->last_irq = position;
	}
}

static inline unsigned int pair_counts(const struct open_pair *open, const struct record_role *role,
				       const struct ft_record *end)
{
	return (open->position_and_rt & 1) | counts(role, end);
}

/*
 * Takes records for as long as there is nothing to judge and no task to follow, and returns where
 * it stopped. It leaves the one at @last, so that it can always look ahead.
 */
const struct ft_record *pairing_take_plain(struct pairing *pairing, const struct ft_record *record,
					   const struct ft_record *last, struct sample **next_out);

/* For the record at pairing->position. Returns where the next sample goes. */
struct sample *pairing_follow_tasks(struct pairing *pairing, const struct ft_record *record,
				    struct sample *out);
int pairing_finish_tasks(struct pairing *pairing);
bool pairing_has_undecided_task(const struct pairing *pairing, uint64_t end);
