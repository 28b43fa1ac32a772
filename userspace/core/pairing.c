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
	pairing->position = settings->first_index;
	pairing_count_into(pairing, NULL);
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
	pairing->position = pairing->settings.first_index;
	pairing->last_gap = 0;
	pairing->open_tasks = pairing->used_tasks = pairing->free_tasks = 0;
}

void pairing_count_into(struct pairing *pairing, struct duration_counters *counters)
{
	static struct duration_counters none[FT_EVENT_IDS];

	pairing->counters = counters ?: none;
}

void pairing_break(struct pairing *pairing)
{
	pairing->last_gap = pairing->position + 1;
}

bool pairing_is_undecided(const struct pairing *pairing, uint64_t end)
{
	size_t slots = (pairing->cpu_size - sizeof(struct cpu_state)) / sizeof(struct open_pair);

	for (unsigned int cpu = 0; cpu < FT_MAX_CPUS; cpu++)
		for (size_t slot = 0; slot < slots; slot++)
			if (is_undecided(pairing,
					 cpu_state(pairing, cpu)->open[slot].position_and_rt >> 1,
					 end))
				return true;
	return pairing_has_undecided_task(pairing, end);
}

const uint64_t *pairing_unpaired(const struct pairing *pairing)
{
	return pairing->unpaired;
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
	const struct ft_record start = { .stamp = open->stamp, .cpu = cpu, .event = event };
	const uint64_t position = open->position_and_rt >> 1;

	put_sample(out, &start, position,
		   failure(pairing, cpu_state(pairing, cpu), position, VERDICT_INCOMPLETE));
	out->last = pairing->position - 1;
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
	note_interrupt(pairing, record, pairing->position);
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
		put_measurement(out, &(struct ft_record){ .stamp = open->stamp },
				open->position_and_rt >> 1, record, position,
				pair_counts(open, role, record));
		open->position_and_rt = 0;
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

static struct sample *take_records(struct pairing *pairing, const struct ft_record *record,
				   size_t count, struct sample *out)
{
	for (const struct ft_record *end = record + count; record < end;) {
		record = pairing_take_plain(pairing, record, end - 1, &out);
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
