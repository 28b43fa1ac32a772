// SPDX-License-Identifier: GPL-2.0-only
/*
 * The window is placed while the records pass. Until its end is known it is open, which keeps
 * little, since the end comes after READABLE_ITEMS.
 */
#include <stdlib.h>

#include "analyze/schedule/window.h"
#include "base/common.h"
#include "base/message.h"

#define READABLE_ITEMS 150
#define OPEN INT64_MAX

struct search {
	struct schedule_window *window;
	const struct window_request *request;
	bool is_placed, is_provisional, has_shown;
	size_t switches, releases; /* since the start */
	bool overflowed;
};

static void place(struct search *search, int64_t start, int64_t length)
{
	struct schedule_window *window = search->window;

	window->start = start;
	window->end = length && length < OPEN - MAX(start, 0) ? start + length : OPEN;
	window->slices.count = window->jobs.count = 0;
	*search = (struct search){ window, search->request, .is_placed = true };
}

static bool is_shown(const struct search *search, uint32_t utid, int priority, unsigned int cpu)
{
	const struct schedule *schedule = &search->window->schedule;
	const struct thread *thread = schedule_final_thread(schedule, utid);

	if (search->request->only_real_time && priority >= FIRST_ORDINARY_PRIORITY)
		return false;
	return !schedule->choice || (choice_has_cpu(schedule->choice, cpu) &&
				     choice_has_task(schedule->choice, thread->pid, thread->name));
}

/* A timer or a replenishment of a stock kernel, which releases a job as of its word. */
static bool is_timed_release(const struct st_record *record)
{
	return (record->type == ST_TIMER_FIRED || record->type == ST_REPLENISH) && record->word;
}

static int take_record(void *context, uint32_t utid, const struct st_record *record)
{
	struct search *search = context;
	const struct window_request *request = search->request;
	struct schedule_window *window = search->window;
	int64_t time = (int64_t)record->time;
	bool counts =
		(record->type == ST_SWITCH_TO || record->type == ST_RELEASE) &&
		is_shown(search, utid, st_is_stock(record) ? st_priority(record) : 0, record->cpu);

	/* A stock kernel's chosen tasks may start long after the schedule does. */
	if (!search->is_placed ||
	    (search->is_provisional && counts && !search->has_shown && st_is_stock(record))) {
		place(search, time + MIN(request->time, OPEN - time), request->length);
		search->is_provisional = request->kind == WINDOW_AUTO;
	}
	/*
	 * The synchronous release of a task set comes long after the first two jobs of each task.
	 */
	if (search->is_provisional && counts && record->type == ST_RELEASE && record->job > 2)
		place(search, time, request->length);
	else if (search->is_provisional && is_timed_release(record) &&
		 is_shown(search, utid, 0, record->cpu))
		place(search, MAX(MIN((int64_t)record->word, time), window->start),
		      request->length);
	search->has_shown |= counts;
	if (!counts || window->end != OPEN || time <= window->start)
		return 0;
	search->switches += record->type == ST_SWITCH_TO;
	search->releases += record->type == ST_RELEASE;
	if (!request->length && MAX(search->switches, search->releases) == READABLE_ITEMS)
		window->end = MAX(time, window->start + NS_PER_US);
	return 0;
}

static bool is_full(struct search *search)
{
	search->overflowed |=
		search->window->slices.count + search->window->jobs.count == MAX_WINDOW_ITEMS;
	return search->overflowed;
}

static int take_slice(void *context, const struct slice *slice, const struct slice *next)
{
	struct schedule_window *window = ((struct search *)context)->window;

	if (!is_shown(context, slice->utid, slice->priority, slice->cpu))
		return 0;
	if (slice->start > window->end || slice_end(&window->schedule, slice) < window->start ||
	    is_full(context))
		return 0;
	return array_add(&window->slices, *slice);
}

static int take_job(void *context, const struct job *job)
{
	struct schedule_window *window = ((struct search *)context)->window;
	bool shows = window_holds(window, job->release) || window_holds(window, job->deadline) ||
		     (job_completed(job) && window_holds(window, job->completion));

	return shows && !is_full(context) ? array_add(&window->jobs, *job) : 0;
}

int schedule_window_read(struct schedule_window *window, const struct run *run,
			 const struct window_request *request)
{
	static const struct schedule_visitor visitor = { .thread_record = take_record,
							 .slice = take_slice,
							 .job = take_job };
	struct search search = { .window = window, .request = request };
	int64_t length = request->length ?: NS_PER_MS, moment;
	int err;

	*window = (struct schedule_window){ 0 };
	if (request->kind == WINDOW_AROUND)
		place(&search, request->time - length / 2, length);
	if (request->kind == WINDOW_AT)
		place(&search, request->time, length);
	err = schedule_scan(&window->schedule, run, &visitor, &search);
	moment = request->kind == WINDOW_AROUND ? request->time : window->start;
	if (request->kind == WINDOW_AT)
		moment = MIN(MAX(moment, window->schedule.start), window->end);
	window->is_covered = moment >= window->schedule.start && moment <= window->schedule.end;
	if (window->is_covered && (window->end == OPEN || !search.is_placed))
		window->end = MAX(window->schedule.end, window->start + NS_PER_US);
	if (!err && window->is_covered && search.overflowed)
		return fail(
			E2BIG,
			"%s: more than %d slices and jobs in the window; give a shorter --length",
			run->name, MAX_WINDOW_ITEMS);
	return err;
}

void schedule_window_free(struct schedule_window *window)
{
	schedule_free(&window->schedule);
	free(window->slices.items);
	free(window->jobs.items);
}
