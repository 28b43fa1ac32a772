// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>

#include "analyze/stats/outliers.h"
#include "analyze/schedule/scan.h"
#include "input/ticks.h"
#include "base/message.h"

/* How far its CPU's records are sought on either side of a sample. */
#define REACH 1024
#define ALL_FOUND 1

struct search {
	struct outlier **outliers; /* of one stream, by their first record */
	size_t count;
	size_t done, reached; /* the scan is within reach of those in between */
};

static int compare_places(const struct outlier *a, const struct outlier *b)
{
	if (a->source != b->source)
		return a->source < b->source ? -1 : 1;
	if (a->source->of_jobs && a->sample.time != b->sample.time)
		return a->sample.time < b->sample.time ? -1 : 1;
	return (a->sample.last > b->sample.last) - (a->sample.last < b->sample.last);
}

static int compare_worst_first(const void *left, const void *right)
{
	const struct outlier *a = left, *b = right;

	if (a->value != b->value)
		return a->value > b->value ? -1 : 1;
	return compare_places(a, b);
}

void outlier_list_trim(struct outlier_list *list, size_t limit)
{
	if (!list->count)
		return;
	qsort(list->outliers, list->count, sizeof(*list->outliers), compare_worst_first);
	list->full = list->count >= limit;
	list->count = MIN(list->count, limit);
	list->floor = list->outliers[list->count - 1].value;
}

/* The list grows to twice the limit, so that it is sorted only once for each @limit additions. */
int outlier_list_add(struct outlier_list *list, size_t limit, const struct outlier *outlier)
{
	if (!list->outliers)
		list->outliers = calloc(2 * limit, sizeof(*outlier));
	if (!list->outliers)
		return fail_errno(ENOMEM, "outliers");
	list->outliers[list->count++] = *outlier;
	if (list->count == 2 * limit)
		outlier_list_trim(list, limit);
	return 0;
}

void outlier_list_free(struct outlier_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->outliers[i].around);
	free(list->outliers);
}

static bool concerns(const struct outlier *outlier, const struct ft_record *record)
{
	const struct event_table *events = &outlier->source->input->manifest.events;
	enum event_kind kind = events->events[outlier->sample.event].kind;

	return record->cpu == outlier->sample.cpu ||
	       ((kind == EVENT_PID_PAIR || kind == EVENT_LOCK_PAIR) &&
		ft_pid(record) == outlier->sample.pid);
}

static void take_nearby(struct outlier *outlier, const struct tick_block *block, uint64_t index)
{
	struct surroundings *around = outlier->around;
	struct nearby_record nearby = { .record = block->records[index - block->first],
					.index = index,
					.ticks = block->ticks[index - block->first] };

	if (index < outlier->sample.first && around->count == RECORDS_AROUND)
		memmove(around->records, around->records + 1,
			--around->count * sizeof(*around->records));
	if (index < outlier->sample.last && around->count > RECORDS_AROUND + RECORDS_INSIDE) {
		around->skipped = true;
		return;
	}
	/* A latency can count though the clean file has it marked. */
	if (index == outlier->sample.first)
		nearby.record.event = outlier->sample.event;
	around->records[around->count++] = nearby;
	if (index > outlier->sample.last)
		around->after++;
}

/* A pair has its START for both. A latency takes its time from a record next to it. */
static void find_origin_and_owner(const struct outlier *outlier)
{
	const struct event_table *events = &outlier->source->input->manifest.events;
	struct surroundings *around = outlier->around;
	const struct nearby_record *own = NULL;

	for (unsigned int i = 0; i < around->count; i++) {
		const struct nearby_record *nearby = &around->records[i];

		if (nearby->index == outlier->sample.first)
			own = nearby;
		if (!record_has_time(events, &nearby->record))
			continue;
		if (!own || own == nearby || !around->origin || around->origin->ticks != own->ticks)
			around->origin = nearby;
		if (own)
			break;
	}
	/* On LITMUS^RT, all that is known of a latency's task is which one was running. */
	around->owner = own && (ft_pid(&own->record) || outlier->source->stream->own_probes) ?
				own :
				around->origin;
}

static void search_around(struct outlier *outlier, const struct tick_block *block)
{
	const struct sample *sample = &outlier->sample;
	const struct surroundings *around = outlier->around;
	const struct stream_parts *parts = &outlier->source->stream->parts;
	size_t part = part_at(parts, sample->first);
	uint64_t first = MAX(sample->first, part_first(parts, part) + REACH) - REACH;
	uint64_t base = block->first, end = MIN(sample->last + REACH, base + block->count);

	end = MIN(end, part_end(parts, part));
	for (uint64_t at = MAX(first, base); at < end && around->after < RECORDS_AROUND;
	     at = MAX(at + 1, around->skipped ? sample->last : 0))
		if (concerns(outlier, &block->records[at - base]))
			take_nearby(outlier, block, at);
	if (sample->last >= base && sample->last < end)
		outlier->sample.time = sample_place(outlier->source, sample, block);
}

static int search_block(void *context, const struct tick_block *block)
{
	struct search *search = context;
	struct outlier **outliers = search->outliers;
	uint64_t end = block->first + block->count;

	while (search->reached < search->count &&
	       outliers[search->reached]->sample.first < end + REACH)
		search->reached++;
	for (size_t i = search->done; i < search->reached; i++) {
		struct outlier *outlier = outliers[i];

		search_around(outlier, block);
		if (outlier->sample.last + REACH <= end) {
			outliers[i] = outliers[search->done];
			outliers[search->done++] = outlier;
		}
	}
	return search->done < search->count ? 0 : ALL_FOUND;
}

static int search_stream(struct outlier **outliers, size_t count)
{
	static const struct tick_visitor visitor = { .visit = search_block };
	struct sample_source source = *outliers[0]->source;
	struct search search = { .outliers = outliers, .count = count };
	/* A scan that ends early must not overwrite the counters of the whole one. */
	struct stream_info stream = *source.stream;
	int err;

	for (size_t i = 0; i < count; i++) {
		outliers[i]->around = calloc(1, sizeof(struct surroundings));
		if (!outliers[i]->around)
			return fail_errno(ENOMEM, "outliers");
	}
	source.stream = &stream;
	err = tick_scan(&source, &visitor, &search);
	for (size_t i = 0; i < count; i++)
		find_origin_and_owner(outliers[i]);
	return err == ALL_FOUND ? 0 : err;
}

static void name_nearby(struct outlier *outlier, const struct schedule *schedule)
{
	const struct input *input = outlier->source->input;

	for (unsigned int i = 0; i < outlier->around->count; i++) {
		struct nearby_record *nearby = &outlier->around->records[i];
		uint16_t pid = ft_pid(&nearby->record);
		int64_t utid = schedule_find_thread(schedule, pid, (int64_t)outlier->sample.time);

		if (!pid &&
		    input->manifest.events.events[nearby->record.event].kind == EVENT_VALUE) {
			nearby->task.pid = -1;
		} else if (utid <= 0) {
			nearby->task.pid = pid;
		} else {
			const struct thread *thread = &schedule->threads[utid];

			nearby->task.pid = (int32_t)thread->pid;
			memcpy(nearby->task.name, thread->name, sizeof(thread->name));
		}
	}
}

static void name_job(struct outlier *outlier, const struct schedule *schedule)
{
	uint32_t utid = outlier->sample.job.utid;

	outlier->task.pid = (int32_t)outlier->sample.job.pid;
	if (utid < schedule->thread_count)
		memcpy(outlier->task.name, schedule->threads[utid].name,
		       sizeof(outlier->task.name));
}

static int name_tasks(struct outlier **outliers, size_t count)
{
	struct schedule schedule = { 0 };
	const struct run *run = NULL;
	int err = 0;

	for (size_t i = 0; i < count && !err; i++) {
		if (!outliers[i]->around && !outliers[i]->source->of_jobs)
			continue;
		if (!run || run != outliers[i]->source->input->run) {
			run = outliers[i]->source->input->run;
			schedule_free(&schedule);
			err = schedule_scan(&schedule, run, &(struct schedule_visitor){ 0 }, NULL);
		}
		if (!err)
			(outliers[i]->around ? name_nearby : name_job)(outliers[i], &schedule);
	}
	schedule_free(&schedule);
	return err;
}

static int compare_by_place(const void *left, const void *right)
{
	const struct outlier *a = *(struct outlier *const *)left,
			     *b = *(struct outlier *const *)right;

	if (a->source != b->source)
		return compare_places(a, b);
	return (a->sample.first > b->sample.first) - (a->sample.first < b->sample.first);
}

int outliers_explain(struct outlier **outliers, size_t count)
{
	qsort(outliers, count, sizeof(struct outlier *), compare_by_place);
	/* The outliers of one source now stand together, and one scan serves them all. */
	for (size_t first = 0, end = 0; first < count; first = end) {
		const struct sample_source *source = outliers[first]->source;
		int err;

		while (end < count && outliers[end]->source == source)
			end++;
		err = source->stream ? search_stream(outliers + first, end - first) : 0;
		if (err)
			return err;
	}
	return name_tasks(outliers, count);
}
