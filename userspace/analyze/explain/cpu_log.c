// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "analyze/explain/cpu_log.h"
#include "base/common.h"
#include "base/time_sort.h"

/* A switch shows who had the CPU before it. If the log says otherwise, records are missing. */
static void correct(struct cpu_log *log, uint32_t leaver, int16_t priority)
{
	struct tenure *now = &log->now;

	if (!log->knows_task) {
		now->utid = leaver;
		now->priority = priority;
		now->is_lost = false;
	}
	now->is_lost |= now->utid != leaver;
	/* A task can gain or lose a priority while it runs, and held others off with the higher. */
	now->priority = (int16_t)MIN(now->priority, priority);
	log->knows_task = true;
}

int cpu_log_feed(struct cpu_log *log, uint32_t utid, const struct st_record *record, bool remembers)
{
	int16_t priority = (int16_t)(st_is_stock(record) ? st_priority(record) : 0);
	bool arrives = record->type == ST_SWITCH_TO;
	bool is_switch = arrives || record->type == ST_SWITCH_AWAY;
	struct tenure *now = &log->now;

	if (is_switch)
		correct(log, arrives ? 0 : utid, priority);
	if (!remembers)
		log->earlier.count = log->interruptions.count = 0;
	else if (now->start < (int64_t)record->time && array_add(&log->earlier, *now))
		return -ENOMEM;
	now->start = (int64_t)record->time;
	if (is_switch) {
		*now = (struct tenure){ now->start, arrives ? utid : 0, priority,
					.is_throttled = now->is_throttled };
		log->last_switch = now->start;
	} else if (record->type == ST_THROTTLE || record->type == ST_REPLENISH) {
		now->is_throttled = record->type == ST_THROTTLE;
	} else if (record->type == ST_COMPLETION) {
		/* A task that exits logs one without an execution time, and no SWITCH_AWAY. */
		now->utid = st_exec_time(record) ? utid : 0;
		log->knows_task = false;
	} else {
		*now = (struct tenure){ now->start, .is_lost = true };
		log->knows_task = false;
	}
	return 0;
}

/*
 * Handlers that interrupted this one are in the log already, and it gets the gaps between them. No
 * handler outlasts a switch or interrupts its own kind, which bounds the work on garbage.
 */
int cpu_log_interrupt(struct cpu_log *log, const struct st_record *record, uint32_t handler)
{
	int64_t *kind_end =
		&log->handler_ends[MIN(st_detail_kind(st_detail(record)), ST_HANDLER_NMI)];
	int64_t end = (int64_t)record->time, start = end - (int64_t)MIN(record->word, record->time);
	size_t count = log->interruptions.count, first = count;
	int err = 0;

	start = MAX(start, MAX(*kind_end, log->last_switch));
	*kind_end = end;
	while (first && log->interruptions.items[first - 1].end > start)
		first--;
	for (size_t i = first; i <= count && !err; i++) {
		int64_t gap_end = i < count ? log->interruptions.items[i].start : end;

		if (start < gap_end)
			err = array_add(&log->interruptions,
					(struct interruption){ start, gap_end, handler });
		start = i < count ? log->interruptions.items[i].end : end;
	}
	if (err || first == count)
		return err;
	return time_sort(log->interruptions.items + first, log->interruptions.count - first,
			 sizeof(struct interruption));
}

/* How many of the rows, which each begin with their start, have started by @time. */
static size_t started_by(const void *rows, size_t count, size_t row_size, int64_t time)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = (low + count) / 2;

		if (*(const int64_t *)((const char *)rows + middle * row_size) <= time)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

#define STARTED_BY(array, time) \
	started_by((array)->items, (array)->count, sizeof(*(array)->items), time)

/* The last row that has started may still last, and stays. */
static void drop_rows(void *rows, size_t *count, size_t row_size, int64_t time)
{
	size_t started = started_by(rows, *count, row_size, time);

	if (started < 2)
		return;
	*count -= started - 1;
	memmove(rows, (char *)rows + (started - 1) * row_size, *count * row_size);
}

void cpu_log_forget(struct cpu_log *log, int64_t time)
{
	drop_rows(log->earlier.items, &log->earlier.count, sizeof(struct tenure), time);
	drop_rows(log->interruptions.items, &log->interruptions.count, sizeof(struct interruption),
		  time);
}

void cpu_log_free(struct cpu_log *log)
{
	free(log->earlier.items);
	free(log->interruptions.items);
}

struct cpu_walk cpu_log_walk(const struct cpu_log *log, int64_t start, int64_t end)
{
	size_t interruptions = STARTED_BY(&log->interruptions, start);

	return (struct cpu_walk){ log, start, end,
				  .next_tenure = log->now.start <= start ?
							 log->earlier.count + 1 :
							 STARTED_BY(&log->earlier, start),
				  .next_interruption = interruptions - !!interruptions };
}

static const struct tenure *tenure_at(const struct cpu_log *log, size_t index)
{
	return index < log->earlier.count ? &log->earlier.items[index] : &log->now;
}

bool cpu_walk_next(struct cpu_walk *walk, struct cpu_moment *moment)
{
	static const struct tenure forgotten = { .is_lost = true };
	const struct cpu_log *log = walk->log;
	size_t *tenure = &walk->next_tenure, *next = &walk->next_interruption;

	if (walk->time >= walk->end)
		return false;
	while (*tenure <= log->earlier.count && tenure_at(log, *tenure)->start <= walk->time)
		++*tenure;
	while (*next < log->interruptions.count &&
	       log->interruptions.items[*next].end <= walk->time)
		++*next;
	*moment =
		(struct cpu_moment){ walk->time, walk->end,
				     .tenure = *tenure ? tenure_at(log, *tenure - 1) : &forgotten };
	if (*tenure <= log->earlier.count)
		moment->end = MIN(moment->end, tenure_at(log, *tenure)->start);
	if (*next < log->interruptions.count) {
		const struct interruption *interruption = &log->interruptions.items[*next];
		bool has_begun = interruption->start <= walk->time;

		moment->interruption = has_begun ? interruption : NULL;
		moment->end = MIN(moment->end, has_begun ? interruption->end : interruption->start);
	}
	walk->time = moment->end;
	return true;
}
