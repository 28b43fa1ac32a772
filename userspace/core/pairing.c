// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "core/pairing_state.h"

#define BATCH 256

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[VERDICTS] = {
		"kept", "not_rt", "interrupted", "incomplete",
		"gap",	"marked", "backwards",	 "implausible"
	};

	return names[verdict];
}

/* Returns how many pairs are matched by CPU. */
static unsigned int assign_roles(struct pairing *pairing, const struct event_table *events)
{
	unsigned int slots = 0;

	for (unsigned int id = 0; id < FT_MARKED; id++) {
		const struct event *event = &events->events[id];
		struct record_role *role = &pairing->roles[id];
		uint8_t types = event->any_task || pairing->settings.all_tasks ?
					UINT8_MAX :
					1 << FT_TASK_REAL_TIME;

		if (event->kind == EVENT_CPU_PAIR) {
			role[0] = (struct record_role){ ROLE_CPU_START, slots, types };
			role[1] = (struct record_role){ ROLE_CPU_END, slots++, types };
		} else if (event->kind == EVENT_VALUE) {
			*role = (struct record_role){ ROLE_VALUE, 0, types };
		} else if (event_is_pair(event)) {
			role->role =
				event->kind == EVENT_LOCK_PAIR ? ROLE_LOCK_START : ROLE_PID_START;
		} else if (pairing->settings.ignores_other_ids && role->role == ROLE_NONE) {
			role->role = ROLE_IGNORED;
		}
	}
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
	pairing->tasks = malloc(settings->max_tasks * sizeof(*pairing->tasks));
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
	memset(pairing->unpaired, 0, sizeof(pairing->unpaired));
	pairing->position = pairing->last_gap = 0;
	pairing->open_tasks = pairing->used_tasks = pairing->free_tasks = 0;
}

void pairing_break(struct pairing *pairing)
{
	pairing->last_gap = pairing->position + 1;
}

const uint64_t *pairing_unpaired(const struct pairing *pairing)
{
	return pairing->unpaired;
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

static inline void put_pair(struct sample *out, const struct open_pair *open, unsigned int cpu,
			    unsigned int event, uint64_t position, enum verdict verdict)
{
	const struct ft_record start = { .stamp = open->stamp, .cpu = cpu, .event = event };

	put_sample(out, &start, open->position_and_rt >> 1, verdict);
	out->last = position - 1;
}

/*
 * Returns the verdict for a gap or a marked record since position @start, or @otherwise if there
 * was neither.
 */
static inline enum verdict failure(const struct pairing *pairing, const struct cpu_state *cpu,
				   uint64_t start, enum verdict otherwise)
{
	if (pairing->last_gap > start)
		return VERDICT_GAP;
	return cpu->last_mark > start ? VERDICT_MARKED : otherwise;
}

static void abandon_pair(const struct pairing *pairing, struct sample *out, struct open_pair *open,
			 unsigned int cpu, unsigned int event)
{
	put_pair(out, open, cpu, event, pairing->position,
		 failure(pairing, cpu_state(pairing, cpu), open->position_and_rt >> 1,
			 VERDICT_INCOMPLETE));
	open->position_and_rt = 0;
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
 * Closes a pair as kept, or as not_rt if neither record has a task type that counts. judge_pair()
 * finds the other verdicts. Task types are hard to predict, so arithmetic chooses and no branch.
 */
static inline void end_pair(struct sample *out, struct open_pair *open,
			    const struct record_role *role, const struct ft_record *end,
			    uint64_t position)
{
	unsigned int wanted = (open->position_and_rt | counts(role, end)) & 1;

	put_pair(out, open, end->cpu, end->event - 1, position, (wanted ^ 1) * VERDICT_NOT_RT);
	out->end = ft_time(end);
	out->duration = out->end - out->time;
	open->position_and_rt = 0;
}

static void judge_pair(const struct pairing *pairing, const struct cpu_state *cpu,
		       struct sample *sample)
{
	enum verdict verdict = sample->verdict;

	sample->duration = elapsed(sample->time, sample->end);
	if (sample->duration == BACKWARDS ||
	    (!sample->duration && !pairing->settings.ties_in_order))
		verdict = VERDICT_BACKWARDS;
	else if (verdict == VERDICT_KEPT && cpu->last_irq > sample->first + 1)
		verdict = VERDICT_INTERRUPTED;
	sample->verdict = failure(pairing, cpu, sample->first + 1, verdict);
}

static void note_troubles(struct pairing *pairing, struct cpu_state *cpu,
			  const struct ft_record *record)
{
	if (record->seq != pairing->next_seq)
		pairing->last_gap = pairing->position;
	pairing->next_seq = record->seq + 1;
	if (record->flags & pairing->irq_mask)
		cpu->last_trouble = cpu->last_irq = pairing->position;
	if (record->event == FT_MARKED)
		cpu->last_trouble = cpu->last_mark = pairing->position;
}

/* Adds at most two samples at @out, and returns where the next goes. */
static struct sample *take_record(struct pairing *pairing, const struct ft_record *record,
				  struct sample *out)
{
	const struct record_role *role = &pairing->roles[record->event];
	struct cpu_state *cpu = cpu_state(pairing, record->cpu);
	struct open_pair *open = &cpu->open[role->slot];
	uint64_t position = ++pairing->position;

	note_troubles(pairing, cpu, record);
	if (pairing->open_tasks || role->role >= ROLE_PID_START)
		out = pairing_follow_tasks(pairing, record, out);
	if (role->role == ROLE_CPU_START) {
		if (open->position_and_rt)
			abandon_pair(pairing, out++, open, record->cpu, record->event);
		start_pair(open, role, record, position);
	} else if (role->role == ROLE_CPU_END && open->position_and_rt) {
		end_pair(out, open, role, record, position);
		judge_pair(pairing, cpu, out++);
	} else if (role->role == ROLE_VALUE) {
		put_value(out++, record, position, counts(role, record));
	} else {
		pairing->unpaired[record->event]++;
	}
	return out;
}

/* As take_record(). A rejected latency gives a sample, though its record has lost its event. */
static struct sample *take_marked_record(struct pairing *pairing, const struct ft_record *marked,
					 struct sample *out)
{
	const struct pairing_settings *settings = &pairing->settings;
	struct ft_record latency = *marked;

	if (!settings->is_rejected_latency ||
	    !settings->is_rejected_latency(settings->finder, pairing->position, marked))
		return take_record(pairing, marked, out);
	latency.event = FT_RELEASE_LATENCY;
	if (settings->latencies_are_true)
		return take_record(pairing, &latency, out);
	out = take_record(pairing, marked, out);
	put_value(out, &latency, pairing->position,
		  counts(&pairing->roles[FT_RELEASE_LATENCY], &latency));
	if (out->verdict == VERDICT_KEPT)
		out->verdict = VERDICT_IMPLAUSIBLE;
	return out + 1;
}

static inline bool is_untroubled(const struct pairing *pairing, const struct ft_record *record,
				 uint32_t seq)
{
	return record->seq == seq && !(record->flags & pairing->irq_mask);
}

/* Whether the record after @start is its END, with nothing to note or judge. */
static inline bool ends_at_once(const struct pairing *pairing, const struct ft_record *start)
{
	const struct ft_record *next = start + 1;

	return next->event == start->event + 1 && next->cpu == start->cpu &&
	       is_untroubled(pairing, next, start->seq + 1) && ft_time(next) > ft_time(start);
}

/*
 * Takes records for as long as there is nothing to note or judge, and returns where it stopped. It
 * leaves the one at @last, so that it can always look ahead. Nearly all time is spent here, so the
 * loop has no calls.
 */
static inline __attribute__((always_inline)) const struct ft_record *
take_while_plain(struct pairing *restrict pairing, const struct ft_record *record,
		 const struct ft_record *last, struct sample **next_out, bool looks_ahead)
{
	struct sample *restrict out = *next_out;
	uint64_t position = pairing->position + 1;
	uint32_t seq = pairing->next_seq;

	for (; record < last && is_untroubled(pairing, record, seq); record++, seq++, position++) {
		const struct record_role *role = &pairing->roles[record->event];
		struct cpu_state *cpu;
		struct open_pair *open;

		if (role->role == ROLE_IGNORED)
			continue;
		cpu = cpu_state(pairing, record->cpu);
		open = &cpu->open[role->slot];
		if (role->role == ROLE_CPU_START && !open->position_and_rt) {
			struct open_pair brief;

			if (!looks_ahead || !ends_at_once(pairing, record)) {
				start_pair(open, role, record, position);
				continue;
			}
			start_pair(&brief, role, record, position);
			end_pair(out++, &brief, role, ++record, ++position);
			seq++;
		} else if (role->role == ROLE_CPU_END &&
			   open->position_and_rt >> 1 > cpu->last_trouble &&
			   open->position_and_rt >> 1 > pairing->last_gap &&
			   ft_time(record) > start_time(open)) {
			end_pair(out++, open, role, record, position);
		} else if (role->role == ROLE_VALUE) {
			put_value(out++, record, position, counts(role, record));
		} else {
			break;
		}
	}
	pairing->position = position - 1;
	pairing->next_seq = seq;
	*next_out = out;
	return record;
}

/* Where CPUs take turns, looking for the END only adds a branch that is hard to predict. */
static __attribute__((noinline)) const struct ft_record *
take_plain_records(struct pairing *restrict pairing, const struct ft_record *record,
		   const struct ft_record *last, struct sample **next_out)
{
	return record->cpu == last->cpu ? take_while_plain(pairing, record, last, next_out, true) :
					  take_while_plain(pairing, record, last, next_out, false);
}

static struct sample *take_records(struct pairing *pairing, const struct ft_record *record,
				   size_t count, struct sample *out)
{
	for (const struct ft_record *end = record + count; record < end;) {
		if (!pairing->open_tasks)
			record = take_plain_records(pairing, record, end - 1, &out);
		if (record < end && record->event == FT_MARKED)
			out = take_marked_record(pairing, record++, out);
		else if (record < end)
			out = take_record(pairing, record++, out);
	}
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
		abandon_pair(pairing, &sample, open, cpu, id);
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
	return err ? err : pairing_finish_tasks(pairing);
}
