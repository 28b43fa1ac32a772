// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "analyze/explain/survey.h"
#include "base/common.h"

/*
 * A thread that finds a job due may only have been on its way to sleep. After this long it was busy
 * with an earlier job, even if the start of the trace or a loss has hidden that.
 */
#define WAY_OUT_NS (100 * NS_PER_US)

struct completion {
	int64_t time; /* 0 if there has been none */
	uint32_t job;
};

struct surveyed_thread {
	struct whereabouts where;
	uint64_t last_record; /* its number */
	int64_t last_switch;
	struct completion latest, before; /* of two different jobs */
	int64_t last_release; /* among the completed jobs */
	uint32_t last_job; /* that survey_job() took */
	bool is_stalled; /* that one never completed, and later ones wait for it */
};

struct long_wait {
	uint64_t switch_number; /* of the thread's switch before it */
	uint32_t utid;
	struct st_record end;
};

static bool is_timer_record(const struct st_record *record)
{
	return record->type == ST_TIMER_FIRED || record->type == ST_REPLENISH;
}

static __attribute__((noinline)) struct surveyed_thread *add_threads(struct survey *survey,
								     uint32_t utid)
{
	while (survey->threads.count <= utid)
		if (array_add(&survey->threads, (struct surveyed_thread){ 0 }))
			return NULL;
	return &survey->threads.items[utid];
}

/* NULL if memory is short. */
static inline struct surveyed_thread *thread_of(struct survey *survey, uint32_t utid)
{
	return utid < survey->threads.count ? &survey->threads.items[utid] :
					      add_threads(survey, utid);
}

static void complete(struct surveyed_thread *thread, uint32_t job, int64_t time)
{
	if (thread->latest.job != job)
		thread->before = thread->latest;
	thread->latest = (struct completion){ time, job };
}

static bool is_surprise(const struct surveyed_thread *thread, const struct st_record *record)
{
	return (record->type == ST_SWITCH_TO || is_timer_record(record)) &&
	       record->cpu != thread->where.cpu;
}

static __attribute__((noinline)) int note_loss(struct survey *survey,
					       const struct st_record *record)
{
	bool begins = record->type == ST_LOSS_BEGIN;

	if (survey->is_losing[record->cpu] == begins)
		return 0;
	survey->is_losing[record->cpu] = begins;
	if (begins && !survey->losing_cpus++)
		return array_add(&survey->gaps, (struct gap){ (int64_t)record->time, TRACE_END });
	if (!begins && !--survey->losing_cpus)
		survey->gaps.items[survey->gaps.count - 1].end = (int64_t)record->time;
	return 0;
}

static __attribute__((noinline)) int note_long_wait(struct survey *survey, uint32_t utid,
						    const struct st_record *record)
{
	const struct surveyed_thread *thread = &survey->threads.items[utid];

	if (!utid || thread->where.is_running || !is_surprise(thread, record))
		return 0;
	return array_add(&survey->long_waits,
			 (struct long_wait){ thread->where.switch_number, utid, *record });
}

int survey_record(struct survey *survey, uint32_t utid, const struct st_record *record)
{
	struct surveyed_thread *thread = thread_of(survey, utid);

	if (!thread)
		return -ENOMEM;
	if (++survey->records - thread->where.switch_number >= LONG_WAIT_RECORDS &&
	    note_long_wait(survey, utid, record))
		return -ENOMEM;
	thread->last_record = survey->records;
	whereabouts_update(&thread->where, record, survey->records);
	if (thread->where.switch_number == survey->records) {
		thread->last_switch = (int64_t)record->time;
		survey->has_switches = true;
	}
	/* A job that was released before the trace began can still hold up the next. */
	if (record->type == ST_COMPLETION)
		complete(thread, record->job, (int64_t)record->time);
	return record->type == ST_LOSS_BEGIN || record->type == ST_LOSS_END ?
		       note_loss(survey, record) :
		       0;
}

int survey_job(struct survey *survey, const struct job *job, struct turn *turn)
{
	struct surveyed_thread *thread = thread_of(survey, job->utid);
	const struct completion *earlier;

	if (!thread)
		return -ENOMEM;
	*turn = (struct turn){ job->release, TRACE_END, .utid = job->utid, .is_job = true };
	if (job_completed(job)) {
		complete(thread, job->number, job->completion);
		thread->last_release = MAX(thread->last_release, job->release);
		thread->is_stalled = false;
		turn->end = job->completion;
	} else if (survey_is_lost(survey, job->utid, job->release)) {
		return 0;
	}
	earlier = job_completed(job) ? &thread->before : &thread->latest;
	turn->start = MIN(MAX(job->release, earlier->time), turn->end);
	if (thread->is_stalled && thread->last_job != job->number) {
		turn->start = TRACE_END;
	} else if (turn->start > job->release) {
		turn->waited_for_unseen =
			thread->last_job != earlier->job && thread->last_job != job->number;
	} else if (job->found_due && job_wakeup(job) > WAY_OUT_NS) {
		turn->start = job->first_run;
		turn->waited_for_unseen = true;
	}
	/* The kernel can end a job that never ran. */
	turn->is_unseen = job_completed(job) && !job->forced ?
				  !thread->where.is_running && thread->last_switch < turn->start :
				  !survey->has_switches;
	thread->last_job = job->number;
	thread->is_stalled = !job_completed(job);
	turn->backlog = turn->start - job->release;
	return 0;
}

uint64_t survey_last_record(const struct survey *survey, uint32_t utid)
{
	return survey->threads.items[utid].last_record;
}

bool survey_is_lost(const struct survey *survey, uint32_t utid, int64_t time)
{
	return time < survey->threads.items[utid].last_release;
}

static int compare_waits(const void *left, const void *right)
{
	const struct long_wait *a = left, *b = right;

	if (a->switch_number != b->switch_number)
		return a->switch_number < b->switch_number ? -1 : 1;
	if (a->utid != b->utid)
		return a->utid < b->utid ? -1 : 1;
	return is_timer_record(&a->end) - is_timer_record(&b->end);
}

void survey_finish(struct survey *survey)
{
	if (survey->long_waits.count)
		qsort(survey->long_waits.items, survey->long_waits.count, sizeof(struct long_wait),
		      compare_waits);
}

const struct st_record *survey_foresee(const struct survey *survey,
				       const struct whereabouts *thread, uint32_t utid, bool timer)
{
	struct long_wait key = { thread->switch_number, utid,
				 .end.type = timer ? ST_TIMER_FIRED : ST_SWITCH_TO };
	const struct long_wait *wait = NULL;

	if (survey->long_waits.count)
		wait = bsearch(&key, survey->long_waits.items, survey->long_waits.count,
			       sizeof(key), compare_waits);
	return wait ? &wait->end : NULL;
}

struct gap survey_next_gap(const struct survey *survey, int64_t time)
{
	size_t low = 0, high = survey->gaps.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (survey->gaps.items[middle].end <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low < survey->gaps.count ? survey->gaps.items[low] :
					  (struct gap){ TRACE_END, TRACE_END };
}

void survey_free(struct survey *survey)
{
	free(survey->gaps.items);
	free(survey->threads.items);
	free(survey->long_waits.items);
	handlers_free(&survey->handlers);
}
