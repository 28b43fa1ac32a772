// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "analyze/schedule/jobs.h"
#include "base/common.h"
#include "base/message.h"

#define NO_ROW (-1)

/*
 * Job numbers repeat, so several rows can wait for one COMPLETION. Until it comes, a row's
 * exec_time links to the one before, and its counts hold for all earlier rows as well.
 */
struct open_job {
	uint64_t key; /* 0 in a free slot */
	int64_t newest;
	int64_t counting; /* the newest row that a SWITCH_AWAY has followed */
	unsigned int away_cpu;
};

static size_t home_of(const struct job_matcher *matcher, uint64_t key)
{
	return (key * UINT64_C(0x9e3779b97f4a7c15) >> 32) & (matcher->slot_count - 1);
}

/* The slot that holds @key, or the free one that would. */
static struct open_job *find_slot(const struct job_matcher *matcher, uint64_t key)
{
	size_t slot = home_of(matcher, key);

	while (matcher->open[slot].key != key && matcher->open[slot].key)
		slot = (slot + 1) & (matcher->slot_count - 1);
	return &matcher->open[slot];
}

static int grow_table(struct job_matcher *matcher)
{
	struct open_job *old = matcher->open;
	size_t old_count = matcher->slot_count, count = old_count ? 2 * old_count : 1024;
	struct open_job *slots = calloc(count, sizeof(*slots));

	if (!slots)
		return fail(ENOMEM, "out of memory");
	matcher->open = slots;
	matcher->slot_count = count;
	for (size_t i = 0; i < old_count; i++)
		if (old[i].key)
			*find_slot(matcher, old[i].key) = old[i];
	free(old);
	return 0;
}

/* What follows may have probed past the slot, and is placed anew. */
static void free_slot(struct job_matcher *matcher, struct open_job *freed)
{
	const size_t mask = matcher->slot_count - 1;

	freed->key = 0;
	matcher->open_count--;
	for (size_t slot = (freed - matcher->open + 1) & mask; matcher->open[slot].key;
	     slot = (slot + 1) & mask) {
		struct open_job moved = matcher->open[slot];

		matcher->open[slot].key = 0;
		*find_slot(matcher, moved.key) = moved;
	}
}

static int release(struct job_matcher *matcher, uint64_t key, uint32_t utid,
		   const struct st_record *record)
{
	struct schedule *schedule = matcher->schedule;
	struct open_job *open;
	int64_t earlier;

	if (matcher->open_count * 4 >= matcher->slot_count && grow_table(matcher))
		return -ENOMEM;
	open = find_slot(matcher, key);
	if (!open->key) {
		*open = (struct open_job){ .key = key, .newest = NO_ROW, .counting = NO_ROW };
		matcher->open_count++;
	}
	earlier = open->newest;
	open->newest = (int64_t)schedule->jobs.count;
	return array_add(&schedule->jobs,
			 (struct job){ .release = (int64_t)record->time,
				       .deadline = (int64_t)MIN(record->word, INT64_MAX),
				       .completion = SCHEDULE_UNKNOWN,
				       .exec_time = earlier,
				       .utid = utid,
				       .number = record->job });
}

static void complete(struct job_matcher *matcher, struct job *job, const struct st_record *record)
{
	int64_t exec_time = (int64_t)st_exec_time(record);

	job->completion = (int64_t)record->time;
	job->forced = st_forced(record);
	if (exec_time && exec_time <= job_response(job))
		job->exec_time = exec_time;
	matcher->completed++;
	matcher->wild_exec_times += exec_time > job_response(job) + NS_PER_S;
}

/* @completion is NULL at the end of the trace. */
static void close_rows(struct job_matcher *matcher, const struct open_job *open,
		       const struct st_record *completion)
{
	uint32_t preemptions = 0, migrations = 0;

	for (int64_t row = open->newest; row != NO_ROW;) {
		struct job *job = &matcher->schedule->jobs.items[row];

		row = job->exec_time;
		job->exec_time = SCHEDULE_UNKNOWN;
		job->preemptions = preemptions += job->preemptions;
		job->migrations = migrations += job->migrations;
		if (completion)
			complete(matcher, job, completion);
	}
}

int job_matcher_feed(struct job_matcher *matcher, uint32_t utid, const struct st_record *record)
{
	uint64_t key = (uint64_t)(utid + 1) << 32 | record->job;
	struct open_job *open;

	if (record->type == ST_RELEASE)
		return release(matcher, key, utid, record);
	if (!matcher->open_count)
		return 0;
	open = find_slot(matcher, key);
	if (!open->key)
		return 0;
	if (record->type == ST_SWITCH_AWAY) {
		open->counting = open->newest;
		open->away_cpu = record->cpu;
	} else if (record->type == ST_SWITCH_TO && open->counting != NO_ROW) {
		struct job *job = &matcher->schedule->jobs.items[open->counting];

		job->preemptions++;
		job->migrations += record->cpu != open->away_cpu;
	} else if (record->type == ST_COMPLETION) {
		close_rows(matcher, open, record);
		free_slot(matcher, open);
	}
	return 0;
}

/* Kernels before 2016.1 leave garbage there, and some of it looks plausible. */
static bool exec_times_are_garbage(const struct job_matcher *matcher)
{
	return matcher->wild_exec_times >= 3 && matcher->wild_exec_times * 50 >= matcher->completed;
}

void job_matcher_finish(struct job_matcher *matcher)
{
	struct schedule *schedule = matcher->schedule;

	for (size_t i = 0; i < matcher->slot_count; i++)
		if (matcher->open[i].key)
			close_rows(matcher, &matcher->open[i], NULL);
	free(matcher->open);
	schedule->unfinished_jobs = schedule->jobs.count - matcher->completed;
	if (exec_times_are_garbage(matcher))
		array_for_each(job, &schedule->jobs)
			job->exec_time = SCHEDULE_UNKNOWN;
}
