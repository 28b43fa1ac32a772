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
	struct outlier **outliers; /* of one stream, by their last record */
	size_t count;
};

static int compare_places(const struct outlier *a, const struct outlier *b)
{
	if (a->source != b->source)
		return a->source < b->source ? -1 : 1;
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

static void take_nearby(struct outlier *outlier, const struct ft_record *record, uint64_t index)
{
	struct surroundings *around = outlier->around;

	if (index < outlier->sample.first && around->count == RECORDS_AROUND)
		memmove(around->records, around->records + 1,
			--around->count * sizeof(*around->records));
	if (index < outlier->sample.last && around->count > RECORDS_AROUND + RECORDS_INSIDE) {
		around->skipped++;
		return;
	}
	around->records[around->count++] =
		(struct nearby_record){ .record = *record, .index = index };
	if (index > outlier->sample.last)
		around->after++;
}

/* Finds the START, or the record that a single value takes its time from. */
static const struct nearby_record *origin_of(const struct outlier *outlier)
{
	const struct event_table *events = &outlier->source->input->manifest.events;
	const struct nearby_record *earlier = NULL;

	for (unsigned int i = 0; i < outlier->around->count; i++) {
		const struct nearby_record *nearby = &outlier->around->records[i];

		if (!record_has_time(events, &nearby->record))
			continue;
		if (nearby->index < outlier->sample.first)
			earlier = nearby;
		else if (nearby->index > outlier->sample.first && earlier &&
			 latency_follows(earlier->record.event, nearby->record.event))
			break;
		else
			return nearby;
	}
	return earlier;
}

static int search_block(void *context, const struct tick_block *block)
{
	const struct ft_record *records = block->records;
	uint64_t base = block->first, end = base + block->count;
	struct search *search = context;

	for (size_t i = 0; i < search->count; i++) {
		struct outlier *outlier = search->outliers[i];
		uint64_t from = MAX(MAX(outlier->sample.first, REACH) - REACH, base);
		uint64_t to = MIN(outlier->sample.last + REACH, end);

		for (uint64_t at = from; at < to && outlier->around->after < RECORDS_AROUND; at++)
			if (concerns(outlier, &records[at - base]))
				take_nearby(outlier, &records[at - base], at);
		if (outlier->sample.last >= base && outlier->sample.last < end)
			outlier->sample.time =
				sample_place(outlier->source, &outlier->sample, block);
	}
	for (; search->count && search->outliers[0]->sample.last + REACH <= end; search->count--)
		search->outliers++;
	return search->count ? 0 : ALL_FOUND;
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
		outliers[i]->around->origin = origin_of(outliers[i]);
	return err == ALL_FOUND ? 0 : err;
}

static void name_nearby(struct outlier *outlier, const struct schedule *schedule)
{
	const struct input *input = outlier->source->input;

	for (unsigned int i = 0; i < outlier->around->count; i++) {
		struct nearby_record *nearby = &outlier->around->records[i];
		uint16_t pid = ft_pid(&nearby->record);
		int64_t utid = schedule_find_thread(schedule, pid, (int64_t)outlier->sample.time);

		if (input->manifest.events.events[nearby->record.event].kind == EVENT_VALUE) {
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

static int name_tasks(struct outlier **outliers, size_t count)
{
	struct schedule schedule = { 0 };
	const struct run *run = NULL;
	int err = 0;

	for (size_t i = 0; i < count && !err; i++) {
		if (!outliers[i]->around)
			continue;
		if (!run || run != outliers[i]->source->input->run) {
			run = outliers[i]->source->input->run;
			schedule_free(&schedule);
			err = schedule_scan(&schedule, run, &(struct schedule_visitor){ 0 }, NULL);
		}
		if (!err)
			name_nearby(outliers[i], &schedule);
	}
	schedule_free(&schedule);
	return err;
}

static int compare_by_place(const void *left, const void *right)
{
	return compare_places(*(struct outlier *const *)left, *(struct outlier *const *)right);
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
