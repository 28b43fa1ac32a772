// SPDX-License-Identifier: GPL-2.0-only
/*
 * Nothing here walks the open pairs. A gap, a mark or an interrupt only notes its position, and a
 * pair compares those with its own when it closes. A position is an index plus 1, so 0 is "never".
 */
#include <stdlib.h>
#include <string.h>

#include "core/pairing.h"

#define BATCH 128
#define BACKWARDS UINT64_MAX

enum role {
	ROLE_NONE,
	ROLE_CPU_START,
	ROLE_CPU_END,
	ROLE_VALUE,
	ROLE_MARKED, /* from here on, take_slowly() */
	ROLE_PID_START,
	ROLE_LOCK_START,
};

struct record_role {
	uint16_t role;
	uint8_t slot; /* among a CPU's open pairs */
	bool any_task;
};

struct open_pair {
	uint64_t stamp;
	uint64_t position_and_rt; /* 0 if none is open */
};

struct cpu_state {
	uint64_t last_irq, last_mark;
	struct open_pair open[];
};

enum task_phase {
	TASK_RUNNING,
	TASK_SUSPENDED, /* since LOCK_SUSPEND */
	TASK_SCHEDULING, /* since SCHED_START */
	TASK_SCHEDULED, /* running, unless another scheduler record follows */
};

struct open_task {
	struct sample sample;
	uint64_t time; /* of its latest record, which began the stretch if it is running */
	uint32_t next; /* in its bucket or the free list, plus 1 */
	uint8_t cpu;
	uint8_t phase;
	bool interrupted;
};

struct pairing {
	struct pairing_settings settings;
	sample_sink *sink;
	void *context;
	uint64_t position, last_gap;
	uint32_t next_seq;
	unsigned int irq_mask; /* of a record's flags; 0 if interrupts do not count */
	struct record_role roles[FT_EVENT_IDS];
	size_t cpu_size;
	char *cpus;
	uint32_t *buckets;
	struct open_task *tasks;
	uint32_t open_tasks, used_tasks, free_tasks;
};

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[VERDICTS] = { "kept", "not_rt", "interrupted", "incomplete",
						     "gap",  "marked", "backwards" };

	return names[verdict];
}

/* Returns how many pairs are matched by CPU. */
static unsigned int assign_roles(struct pairing *pairing, const struct event_table *events)
{
	unsigned int slots = 0;

	for (unsigned int id = 0; id < FT_MARKED; id++) {
		const struct event *event = &events->events[id];
		struct record_role *role = &pairing->roles[id];
		bool any_task = event->any_task || pairing->settings.all_tasks;

		if (event->kind == EVENT_CPU_PAIR) {
			role[0] = (struct record_role){ ROLE_CPU_START, slots, any_task };
			role[1] = (struct record_role){ ROLE_CPU_END, slots++, any_task };
		} else if (event->kind == EVENT_VALUE) {
			*role = (struct record_role){ ROLE_VALUE, 0, any_task };
		} else if (event_is_pair(event)) {
			role->role =
				event->kind == EVENT_LOCK_PAIR ? ROLE_LOCK_START : ROLE_PID_START;
		}
	}
	pairing->roles[FT_MARKED].role = ROLE_MARKED;
	return slots;
}

struct pairing *pairing_new(const struct event_table *events,
			    const struct pairing_settings *settings, sample_sink *sink,
			    void *context)
{
	struct pairing *pairing = calloc(1, sizeof(*pairing));

	if (!pairing)
		return NULL;
	pairing->settings = *settings;
	pairing->irq_mask = !settings->keep_interrupted << FT_IRQ_FLAG_SHIFT(FT_BIG_ENDIAN);
	pairing->sink = sink;
	pairing->context = context;
	pairing->cpu_size =
		sizeof(struct cpu_state) + assign_roles(pairing, events) * sizeof(struct open_pair);
	pairing->cpus = calloc(FT_MAX_CPUS, pairing->cpu_size);
	pairing->buckets = calloc(settings->max_tasks, sizeof(*pairing->buckets));
	pairing->tasks = calloc(settings->max_tasks, sizeof(*pairing->tasks));
	if (pairing->cpus && pairing->buckets && pairing->tasks)
		return pairing;
	pairing_free(pairing);
	return NULL;
}

void pairing_free(struct pairing *pairing)
{
	if (!pairing)
		return;
	free(pairing->cpus);
	free(pairing->buckets);
	free(pairing->tasks);
	free(pairing);
}

void pairing_reset(struct pairing *pairing)
{
	memset(pairing->cpus, 0, FT_MAX_CPUS * pairing->cpu_size);
	memset(pairing->buckets, 0, pairing->settings.max_tasks * sizeof(*pairing->buckets));
	pairing->position = pairing->last_gap = 0;
	pairing->open_tasks = pairing->used_tasks = pairing->free_tasks = 0;
}

static struct cpu_state *cpu_state(const struct pairing *pairing, unsigned int cpu)
{
	return (struct cpu_state *)(pairing->cpus + cpu * pairing->cpu_size);
}

static bool wraps_at(unsigned int bits, uint64_t from, uint64_t to)
{
	return from >> (bits - 4) == 15 && to >> (bits - 4) == 0;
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

static bool is_real_time(const struct ft_record *record)
{
	return ft_task_type(record) == FT_TASK_REAL_TIME;
}

/* Samples are written in place and at once: copying one that was built in parts stalls the CPU. */
static inline void put_sample(struct sample *out, const struct ft_record *start, uint64_t position,
			      enum verdict verdict)
{
	out->duration = out->end = 0;
	out->time = ft_time(start);
	out->first = out->last = position - 1;
	out->pid = ft_pid(start);
	out->event = start->event;
	out->cpu = start->cpu;
	out->verdict = verdict;
}

static inline void put_value(struct sample *out, const struct ft_record *record, uint64_t position,
			     bool any_task)
{
	put_sample(out, record, position, !(any_task | is_real_time(record)) * VERDICT_NOT_RT);
	out->duration = out->time;
	out->time = 0;
}

static inline void put_pair(struct sample *out, const struct open_pair *open, unsigned int cpu,
			    unsigned int event, uint64_t position, enum verdict verdict)
{
	const struct ft_record start = { .stamp = open->stamp, .cpu = cpu, .event = event };

	put_sample(out, &start, open->position_and_rt >> 1, verdict);
	out->last = position - 1;
}

/* Why an open pair gives no sample: what has voided it, if anything has, else @otherwise. */
static inline enum verdict failure(const struct pairing *pairing, const struct cpu_state *cpu,
				   const struct open_pair *open, enum verdict otherwise)
{
	uint64_t start = open->position_and_rt >> 1;

	if (pairing->last_gap > start)
		return VERDICT_GAP;
	return cpu->last_mark > start ? VERDICT_MARKED : otherwise;
}

static inline void put_finished(const struct pairing *pairing, struct sample *out,
				const struct cpu_state *cpu, const struct open_pair *open,
				const struct ft_record *end, uint64_t position)
{
	const struct ft_record start = { .stamp = open->stamp };
	uint64_t duration = elapsed(ft_time(&start), ft_time(end));
	bool in_order = duration != BACKWARDS && duration >= !pairing->settings.ties_in_order;
	bool wanted = pairing->roles[end->event].any_task | (open->position_and_rt & 1) |
		      is_real_time(end);
	bool interrupted = cpu->last_irq > open->position_and_rt >> 1;
	/* No branch: task types and interrupts follow no pattern. */
	enum verdict verdict =
		!wanted * VERDICT_NOT_RT + (wanted & interrupted) * VERDICT_INTERRUPTED;

	verdict = failure(pairing, cpu, open, in_order ? verdict : VERDICT_BACKWARDS);
	put_pair(out, open, end->cpu, end->event - 1, position, verdict);
	out->duration = duration;
	out->end = ft_time(end);
}

/* The link that leads to @pid's open pair, or the empty one where it would go. */
static uint32_t *task_link(const struct pairing *pairing, unsigned int pid)
{
	uint32_t *link = &pairing->buckets[pid & (pairing->settings.max_tasks - 1)];

	while (*link && pairing->tasks[*link - 1].sample.pid != pid)
		link = &pairing->tasks[*link - 1].next;
	return link;
}

static bool task_open(struct pairing *pairing, const struct ft_record *start)
{
	uint32_t number = pairing->free_tasks;
	struct open_task *task;

	if (pairing->open_tasks == pairing->settings.max_tasks)
		return false;
	if (number)
		pairing->free_tasks = pairing->tasks[number - 1].next;
	else
		number = ++pairing->used_tasks;
	*task_link(pairing, ft_pid(start)) = number;
	task = &pairing->tasks[number - 1];
	*task = (struct open_task){ .time = ft_time(start), .cpu = start->cpu };
	put_sample(&task->sample, start, pairing->position, VERDICT_INCOMPLETE);
	pairing->open_tasks++;
	return true;
}

static void task_close(struct pairing *pairing, uint32_t *link, struct sample *out)
{
	uint32_t number = *link;
	struct open_task *task = &pairing->tasks[number - 1];

	*link = task->next;
	task->next = pairing->free_tasks;
	pairing->free_tasks = number;
	pairing->open_tasks--;
	*out = task->sample;
	out->last = pairing->position - 1;
	if (pairing->last_gap > out->first + 1)
		out->verdict = VERDICT_GAP;
}

static bool is_scheduler_record(unsigned int id)
{
	id &= ~1U;
	return id == FT_SCHED || id == FT_SCHED2 || id == FT_CXS;
}

static bool is_running(const struct open_task *task)
{
	return task->phase == TASK_RUNNING || task->phase == TASK_SCHEDULED;
}

static void end_stretch(const struct pairing *pairing, struct open_task *task, uint64_t length)
{
	task->sample.duration += length;
	task->interrupted |= cpu_state(pairing, task->cpu)->last_irq > task->sample.last + 1;
}

/* The phase that a lock pair is in after a record with @id; -1 if none can be. */
static int next_phase(const struct open_task *task, unsigned int id)
{
	if (task->phase == TASK_SUSPENDED && id == FT_LOCK_RESUME)
		return TASK_RUNNING;
	if (task->phase == TASK_SUSPENDED)
		return is_scheduler_record(id) ? TASK_SUSPENDED : -1;
	if (is_running(task) && id == FT_LOCK_SUSPEND)
		return TASK_SUSPENDED;
	if (is_running(task) && id == FT_SCHED)
		return TASK_SCHEDULING;
	return task->phase != TASK_RUNNING && is_scheduler_record(id) ? TASK_SCHEDULED : -1;
}

/* Takes in a record of the task's pid, and says whether its pair is still open. */
static bool task_follow(const struct pairing *pairing, struct open_task *task,
			const struct ft_record *record)
{
	bool lock = pairing->roles[task->sample.event].role == ROLE_LOCK_START;
	uint64_t step = elapsed(task->time, ft_time(record));
	int phase = lock ? next_phase(task, record->event) : -1;

	if (task->phase == TASK_SUSPENDED && phase == TASK_SUSPENDED)
		return true;
	if (step == BACKWARDS)
		return false;
	if (is_running(task) && record->event == FT_END(task->sample.event)) {
		end_stretch(pairing, task, step);
		task->sample.end = ft_time(record);
		if (!task->sample.duration && !lock && !pairing->settings.ties_in_order)
			task->sample.verdict = VERDICT_BACKWARDS;
		else if (task->interrupted)
			task->sample.verdict = VERDICT_INTERRUPTED;
		else
			task->sample.verdict = VERDICT_KEPT;
		return false;
	}
	if (phase < 0)
		return false;
	if (phase == TASK_SUSPENDED || phase == TASK_SCHEDULING)
		end_stretch(pairing, task, step);
	task->phase = phase;
	task->time = ft_time(record);
	task->cpu = record->cpu;
	task->sample.last = pairing->position - 1;
	return true;
}

/* Tasks and rare records. Like the next, it returns where the next sample goes. */
static __attribute__((noinline)) struct sample *
take_slowly(struct pairing *pairing, const struct ft_record *record, struct sample *out)
{
	enum role role = pairing->roles[record->event].role;
	uint32_t *link = task_link(pairing, ft_pid(record));

	if (*link && !task_follow(pairing, &pairing->tasks[*link - 1], record))
		task_close(pairing, link, out++);
	if (role == ROLE_MARKED)
		cpu_state(pairing, record->cpu)->last_mark = pairing->position;
	else if (role >= ROLE_PID_START && !task_open(pairing, record))
		put_sample(out++, record, pairing->position, VERDICT_INCOMPLETE);
	return out;
}

/* Each record adds at most two samples. */
static struct sample *take_records(struct pairing *pairing, const struct ft_record *records,
				   size_t count, struct sample *restrict out)
{
	uint64_t position = pairing->position;
	uint32_t next_seq = pairing->next_seq;

	for (const struct ft_record *record = records; record < records + count; record++) {
		const struct record_role *role = &pairing->roles[record->event];
		struct cpu_state *cpu = cpu_state(pairing, record->cpu);
		struct open_pair *open = &cpu->open[role->slot];

		position++;
		if (__builtin_expect(record->seq != next_seq, 0))
			pairing->last_gap = position;
		next_seq = record->seq + 1;
		cpu->last_irq = record->flags & pairing->irq_mask ? position : cpu->last_irq;
		if (pairing->open_tasks || role->role >= ROLE_MARKED) {
			pairing->position = position;
			out = take_slowly(pairing, record, out);
		}
		if (role->role == ROLE_CPU_START) {
			if (open->position_and_rt)
				put_pair(out++, open, record->cpu, record->event, position,
					 failure(pairing, cpu, open, VERDICT_INCOMPLETE));
			open->stamp = record->stamp;
			open->position_and_rt = position << 1 | is_real_time(record);
		} else if (role->role == ROLE_CPU_END && open->position_and_rt) {
			put_finished(pairing, out++, cpu, open, record, position);
			open->position_and_rt = 0;
		} else if (role->role == ROLE_VALUE) {
			put_value(out++, record, position, role->any_task);
		}
	}
	pairing->position = position;
	pairing->next_seq = next_seq;
	return out;
}

int pairing_feed(struct pairing *pairing, const struct ft_record *records, size_t count)
{
	struct sample batch[2 * BATCH];
	int err = 0;

	for (size_t done = 0; done < count && !err; done += BATCH) {
		size_t part = count - done < BATCH ? count - done : BATCH;
		struct sample *end = take_records(pairing, records + done, part, batch);

		if (end != batch)
			err = pairing->sink(pairing->context, batch, end - batch);
	}
	return err;
}

static int finish_event(struct pairing *pairing, unsigned int id)
{
	int err = 0;

	for (unsigned int cpu = 0; cpu < FT_MAX_CPUS && !err; cpu++) {
		struct open_pair *open = &cpu_state(pairing, cpu)->open[pairing->roles[id].slot];
		struct sample sample;

		if (!open->position_and_rt)
			continue;
		put_pair(&sample, open, cpu, id, pairing->position,
			 failure(pairing, cpu_state(pairing, cpu), open, VERDICT_INCOMPLETE));
		open->position_and_rt = 0;
		err = pairing->sink(pairing->context, &sample, 1);
	}
	return err;
}

int pairing_finish(struct pairing *pairing)
{
	int err = 0;

	for (unsigned int id = 0; id < FT_EVENT_IDS && !err; id++)
		if (pairing->roles[id].role == ROLE_CPU_START)
			err = finish_event(pairing, id);
	for (uint32_t *link = pairing->buckets; pairing->open_tasks && !err;) {
		struct sample sample;

		while (!*link)
			link++;
		task_close(pairing, link, &sample);
		err = pairing->sink(pairing->context, &sample, 1);
	}
	return err;
}
