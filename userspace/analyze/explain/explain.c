// SPDX-License-Identifier: GPL-2.0-only
/*
 * One pass chooses the jobs, and a second follows them. Who woke a job is known only then, so the
 * wakers take a third, which skips to them.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "analyze/explain/explain.h"
#include "analyze/explain/follow.h"
#include "analyze/schedule/scan.h"
#include "base/common.h"
#include "base/message.h"

/* Blocking that is not the main cause is still looked into from this share on. */
#define NOTABLE_PERCENT 10

struct candidate {
	struct job job;
	struct turn turn;
	struct backlog_origin origin;
};

/* The jobs of one thread that are chosen so far. */
struct candidates {
	ARRAY_OF(struct candidate) jobs;
	struct backlog_origin origin; /* the latest job that had no backlog, chosen or not */
	int64_t to_beat; /* the rank of the last of the worst, once there are enough of them */
	bool is_full;
};

struct inquiry {
	struct explanations *result;
	const struct explain_request *request;
	ARRAY_OF(struct candidates) threads; /* by utid */
	bool has_miss;
	struct follower follower;
};

static int64_t rank_of(const struct job *job, int64_t trace_end)
{
	if (job_completed(job))
		return job_response(job);
	return job_missed(job) ? trace_end - job->release : -1;
}

static int compare_releases(const void *left, const void *right, void *schedule)
{
	const struct job *a = &((const struct candidate *)left)->job;
	const struct job *b = &((const struct candidate *)right)->job;

	if (a->release != b->release)
		return a->release < b->release ? -1 : 1;
	return (a->number > b->number) - (a->number < b->number);
}

static int compare_ranks(const void *left, const void *right, void *schedule)
{
	int64_t end = ((const struct schedule *)schedule)->end;
	int64_t a = rank_of(&((const struct candidate *)left)->job, end);
	int64_t b = rank_of(&((const struct candidate *)right)->job, end);

	return a == b ? compare_releases(left, right, schedule) : a > b ? -1 : 1;
}

/* Puts the candidates in their order, and drops those that are not among the worst. */
static void sift(const struct inquiry *inquiry, struct candidates *thread)
{
	const struct explain_request *request = inquiry->request;
	struct schedule *schedule = &inquiry->result->schedule;

	if (thread->jobs.count)
		qsort_r(thread->jobs.items, thread->jobs.count, sizeof(struct candidate),
			request->jobs == EXPLAIN_WORST ? compare_ranks : compare_releases,
			schedule);
	if (request->jobs != EXPLAIN_WORST || thread->jobs.count < request->number)
		return;
	thread->jobs.count = request->number;
	thread->to_beat = rank_of(&thread->jobs.items[request->number - 1].job, schedule->end);
	thread->is_full = true;
}

static bool is_wanted(const struct inquiry *inquiry, const struct candidates *thread,
		      const struct job *job)
{
	if (inquiry->request->jobs == EXPLAIN_WORST)
		return !thread->is_full ||
		       rank_of(job, inquiry->result->schedule.end) > thread->to_beat;
	return inquiry->request->jobs == EXPLAIN_MISSED ? job_missed(job) :
							  job->number == inquiry->request->number;
}

static int take_record(void *context, uint32_t utid, const struct st_record *record)
{
	return survey_record(&((struct inquiry *)context)->result->survey, utid, record);
}

/* Returns the thread of @job, or NULL if memory is short. */
static struct candidates *note_job(struct inquiry *inquiry, const struct job *job,
				   struct turn *turn)
{
	struct candidates *thread;
	int err = survey_job(&inquiry->result->survey, job, turn);

	while (!err && inquiry->threads.count <= job->utid)
		err = array_add(&inquiry->threads, (struct candidates){ 0 });
	if (err)
		return NULL;
	thread = &inquiry->threads.items[job->utid];
	if (turn->waited_for_unseen)
		thread->origin.release = SCHEDULE_UNKNOWN;
	else if (!turn->backlog)
		thread->origin =
			(struct backlog_origin){ job->release, job->completion, job->number };
	return thread;
}

static int take_other_job(void *context, const struct job *job)
{
	return note_job(context, job, &(struct turn){ 0 }) ? 0 : -ENOMEM;
}

static int take_job(void *context, const struct job *job)
{
	struct inquiry *inquiry = context;
	struct turn turn;
	struct candidates *thread = note_job(inquiry, job, &turn);
	int err;

	if (!thread)
		return -ENOMEM;
	inquiry->has_miss |= job_missed(job);
	if (!is_wanted(inquiry, thread, job))
		return 0;
	err = array_add(&thread->jobs, (struct candidate){ *job, turn, thread->origin });
	if (inquiry->request->jobs == EXPLAIN_WORST &&
	    thread->jobs.count / 2 >= inquiry->request->number)
		sift(inquiry, thread);
	return err;
}

static int compare_pids(const void *left, const void *right, void *threads)
{
	const struct candidates *a = left, *b = right;
	const struct thread *first, *second;

	if (!a->jobs.count || !b->jobs.count)
		return !a->jobs.count - !b->jobs.count;
	first = (const struct thread *)threads + a->jobs.items->job.utid;
	second = (const struct thread *)threads + b->jobs.items->job.utid;
	if (first->pid != second->pid)
		return first->pid < second->pid ? -1 : 1;
	return first < second ? -1 : 1;
}

static int choose_jobs(struct inquiry *inquiry)
{
	static const struct schedule_visitor visitor = { .thread_record = take_record,
							 .job = take_job,
							 .other_job = take_other_job };
	struct explanations *result = inquiry->result;
	int err = merger_open(&inquiry->follower.merger, result->run) ?:
			  schedule_scan_merger(&result->schedule, result->run,
					       inquiry->follower.merger, &visitor, inquiry);
	bool spares = inquiry->request->spares_cut_off && inquiry->has_miss;

	survey_finish(&result->survey);
	if (inquiry->threads.count)
		qsort_r(inquiry->threads.items, inquiry->threads.count, sizeof(struct candidates),
			compare_pids, result->schedule.threads);
	array_for_each(thread, &inquiry->threads) {
		sift(inquiry, thread);
		array_for_each(chosen, &thread->jobs)
			if (!err &&
			    (!spares || job_completed(&chosen->job) || job_missed(&chosen->job)))
				err = array_add(&result->jobs,
						(struct explanation){ chosen->job, chosen->turn,
								      .origin = chosen->origin });
		free(thread->jobs.items);
	}
	free(inquiry->threads.items);
	return err;
}

static int compare_blame(const void *left, const void *right)
{
	const struct part *a = left, *b = right;

	if (a->cause != b->cause)
		return (int)a->cause - (int)b->cause;
	if (a->by.kind != b->by.kind)
		return (int)a->by.kind - (int)b->by.kind;
	return (a->by.id > b->by.id) - (a->by.id < b->by.id);
}

static int compare_times(const void *left, const void *right)
{
	const struct part *a = left, *b = right;

	return a->time == b->time ? compare_blame(a, b) : a->time > b->time ? -1 : 1;
}

/* Leaves one part for each cause and culprit. */
static void merge_parts(struct account *account)
{
	struct part *parts = account->parts.items;
	size_t count = 0;

	qsort(parts, account->parts.count, sizeof(*parts), compare_blame);
	array_for_each(part, &account->parts) {
		if (count && !compare_blame(&parts[count - 1], part))
			parts[count - 1].time += part->time;
		else
			parts[count++] = *part;
	}
	account->parts.count = count;
}

/* A few parts are searched. Of many, doubles are let in, and merged before the array would grow. */
#define SEARCHED_PARTS 16

static int add_segment(struct account *account, const struct segment *segment, bool keeps)
{
	struct part part = { segment->end - segment->start, segment->by, segment->cause };

	if (keeps && array_add(&account->segments, *segment))
		return -ENOMEM;
	for (size_t i = 0; i < MIN(account->parts.count, SEARCHED_PARTS); i++) {
		if (!compare_blame(&account->parts.items[i], &part)) {
			account->parts.items[i].time += part.time;
			return 0;
		}
	}
	if (account->parts.count > SEARCHED_PARTS &&
	    account->parts.count == account->parts.capacity) {
		merge_parts(account);
		if (array_reserve(&account->parts, 2 * account->parts.count))
			return -ENOMEM;
	}
	return array_add(&account->parts, part);
}

static void close_account(struct account *account)
{
	if (account->parts.count > SEARCHED_PARTS)
		merge_parts(account);
	if (account->parts.count)
		qsort(account->parts.items, account->parts.count, sizeof(struct part),
		      compare_times);
}

/* A turn's tag counts through the jobs, and on through the origins. */
static struct explanation *tagged(const struct explanations *result, uint64_t tag)
{
	return tag < result->jobs.count ? &result->jobs.items[tag] :
					  &result->origins.items[tag - result->jobs.count];
}

static bool is_blocked_by_task(enum cause cause, struct culprit by)
{
	return cause == CAUSE_BLOCKED && by.kind == CULPRIT_TASK;
}

static int take_segment(void *context, const struct turn *turn, const struct segment *segment)
{
	const struct inquiry *inquiry = context;
	const struct explain_request *request = inquiry->request;

	return add_segment(&tagged(inquiry->result, turn->tag)->account, segment,
			   request->keeps_segments ||
				   (request->looks_further &&
				    is_blocked_by_task(segment->cause, segment->by)));
}

static int add_backlog(struct inquiry *inquiry, const struct turn *turn)
{
	struct segment segment = { .end = turn->start - turn->backlog };
	int err = 0;

	while (!err && segment.end < turn->start) {
		struct gap gap = survey_next_gap(&inquiry->result->survey, segment.end);
		bool is_lost = gap.start <= segment.end;

		segment = (struct segment){ segment.end,
					    MIN(is_lost ? gap.end : gap.start, turn->start),
					    .cause = is_lost ? CAUSE_UNKNOWN : CAUSE_BACKLOG };
		err = take_segment(inquiry, turn, &segment);
	}
	return err;
}

/* Settles what needs no following, and queues the rest. */
static int begin_job(struct inquiry *inquiry, uint64_t tag, struct time_queue *turns)
{
	struct explanations *result = inquiry->result;
	const struct job *job = &tagged(result, tag)->job;
	struct turn *turn = &tagged(result, tag)->turn;

	/* Made now, the parts lie in memory in the order in which all later loops visit them. */
	if (array_reserve(&tagged(result, tag)->account.parts, 1))
		return -ENOMEM;
	turn->tag = tag;
	turn->end = MAX(MIN(turn->end, result->schedule.end), job->release);
	turn->start = MIN(turn->start, turn->end);
	turn->backlog = turn->start - job->release;
	if (job_completed(job) || !survey_is_lost(&result->survey, job->utid, job->release))
		return add_backlog(inquiry, turn) ?: time_queue_add(turns, turn);
	turn->backlog = 0;
	return take_segment(inquiry, turn,
			    &(struct segment){ job->release, turn->end, .cause = CAUSE_UNKNOWN });
}

/* Jobs of one backlog that stand together share the explanation of its origin. */
static int add_origins(struct explanations *result)
{
	size_t backlogged = 0;

	array_for_each(chosen, &result->jobs)
		backlogged += chosen->turn.backlog > 0;
	if (array_reserve(&result->origins, backlogged))
		return -ENOMEM;
	array_for_each(chosen, &result->jobs) {
		const struct job job = { .release = chosen->origin.release,
					 .completion = chosen->origin.completion,
					 .utid = chosen->job.utid,
					 .number = chosen->origin.number };
		struct explanation *origin;

		if (!chosen->turn.backlog || job.release == SCHEDULE_UNKNOWN)
			continue;
		origin = result->origins.items + result->origins.count;
		if (!result->origins.count || origin[-1].job.utid != job.utid ||
		    origin[-1].job.release != job.release)
			result->origins.items[result->origins.count++] = (struct explanation){
				job, .turn = { job.release,
					       job_completed(&job) ? job.completion : TRACE_END,
					       job.utid, .is_job = true,
					       .is_unseen = chosen->turn.is_unseen }
			};
		chosen->of_origin = &result->origins.items[result->origins.count - 1];
	}
	return 0;
}

static int follow_jobs(struct inquiry *inquiry)
{
	struct explanations *result = inquiry->result;
	size_t count = result->jobs.count + result->origins.count;
	struct time_queue turns = TURN_QUEUE;
	int err = 0;

	for (size_t tag = 0; tag < count && !err; tag++)
		err = begin_job(inquiry, tag, &turns);
	if (!err)
		err = follow_turns(&inquiry->follower, &turns, take_segment, inquiry);
	for (size_t tag = 0; tag < count; tag++)
		close_account(&tagged(result, tag)->account);
	return time_queue_close(&turns) ?: err;
}

static int take_waker_segment(void *context, const struct turn *turn, const struct segment *segment)
{
	const struct inquiry *inquiry = context;
	struct waker_account *waker = tagged(inquiry->result, turn->tag)->waker;
	struct segment *longest = &waker->longest_inversion;

	if (segment->cause == CAUSE_PREEMPTED && segment->by_priority > waker->job_priority) {
		waker->inverted_time += segment->end - segment->start;
		if (segment->end - segment->start > longest->end - longest->start)
			*longest = *segment;
	}
	return add_segment(&waker->account, segment, inquiry->request->keeps_segments);
}

/* NULL if there is none. */
static const struct part *notable_blocking(const struct explanation *explanation)
{
	int64_t time;

	array_for_each(part, &explanation->account.parts)
		if (is_blocked_by_task(part->cause, part->by) &&
		    (part->time >= explained_time(explanation) / (100 / NOTABLE_PERCENT) ||
		     account_main_cause(&explanation->account, &time) == CAUSE_BLOCKED))
			return part;
		else if (is_blocked_by_task(part->cause, part->by))
			break;
	return NULL;
}

static int begin_waker(struct explanation *explanation, struct time_queue *turns)
{
	const struct part *blocking = notable_blocking(explanation);
	int err = 0;

	if (!blocking)
		return 0;
	explanation->waker = calloc(1, sizeof(*explanation->waker));
	if (!explanation->waker)
		return fail(ENOMEM, "out of memory");
	explanation->waker->utid = blocking->by.id;
	array_for_each(segment, &explanation->account.segments) {
		if (err || segment->cause != CAUSE_BLOCKED ||
		    !same_culprit(segment->by, blocking->by))
			continue;
		explanation->waker->job_priority = segment->priority;
		err = time_queue_add(turns,
				     &(struct turn){ segment->start, segment->end, blocking->by.id,
						     .tag = explanation->turn.tag });
	}
	return err;
}

static int follow_wakers(struct inquiry *inquiry)
{
	struct explanations *result = inquiry->result;
	struct time_queue turns = TURN_QUEUE;
	int err = 0;

	array_for_each(chosen, &result->jobs)
		err = err ?: begin_waker(chosen, &turns);
	if (!err)
		err = follow_turns(&inquiry->follower, &turns, take_waker_segment, inquiry);
	array_for_each(chosen, &result->jobs)
		if (chosen->waker)
			close_account(&chosen->waker->account);
	return time_queue_close(&turns) ?: err;
}

int explain_run(struct explanations *result, const struct run *run,
		const struct explain_request *request)
{
	struct inquiry inquiry = { .result = result,
				   .request = request,
				   .follower = { run, &result->survey, &result->schedule,
						 .leaves_bookmarks = request->looks_further } };
	int err;

	*result = (struct explanations){ .run = run };
	err = choose_jobs(&inquiry);
	if (!err && request->looks_further)
		err = add_origins(result);
	err = err ?: follow_jobs(&inquiry);
	if (!err && request->looks_further)
		err = follow_wakers(&inquiry);
	follower_close(&inquiry.follower);
	return err;
}

static void free_account(struct account *account)
{
	free(account->parts.items);
	free(account->segments.items);
}

void explanations_free(struct explanations *result)
{
	for (size_t tag = 0; tag < result->jobs.count + result->origins.count; tag++) {
		struct explanation *explanation = tagged(result, tag);

		free_account(&explanation->account);
		if (explanation->waker)
			free_account(&explanation->waker->account);
		free(explanation->waker);
	}
	free(result->jobs.items);
	free(result->origins.items);
	survey_free(&result->survey);
	schedule_free(&result->schedule);
}

int fail_no_such_job(uint64_t number)
{
	return fail(ENOENT, "no chosen task has a job %" PRIu64 "; `preen jobs' lists them",
		    number);
}

enum cause account_main_cause(const struct account *account, int64_t *time)
{
	int64_t sums[CAUSES] = { 0 };
	enum cause main = CAUSE_RUNNING;

	array_for_each(part, &account->parts)
		sums[part->cause] += part->time;
	for (enum cause cause = 0; cause < CAUSES; cause++)
		main = sums[cause] > sums[main] ? cause : main;
	*time = sums[main];
	return main;
}

const char *culprit_name(const struct schedule *schedule, const struct survey *survey,
			 struct culprit by)
{
	if (by.kind != CULPRIT_TASK)
		return by.kind == CULPRIT_HANDLER ? handler_name(&survey->handlers, by.id) : NULL;
	if (!by.id)
		return "idle";
	return schedule->threads[by.id].name[0] ? schedule->threads[by.id].name : NULL;
}
