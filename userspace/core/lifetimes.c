// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the thread that had some 16 bits of pid at some time. A long trace uses each pid over and
 * over, so this is a binary search among the threads, sorted by those bits and then by their start.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "core/schedule_builder.h"

struct lifetime {
	int64_t start;
	uint32_t utid;
	uint16_t short_pid;
	/* Of this thread and the earlier ones with its bits, the two that were seen last; or 0. */
	uint32_t latest[2];
};

static int compare_lifetimes(const void *left, const void *right)
{
	const struct lifetime *a = left, *b = right;

	if (a->short_pid != b->short_pid)
		return a->short_pid - b->short_pid;
	return (a->start > b->start) - (a->start < b->start);
}

static void find_latest(const struct thread *threads, struct lifetime *life,
			const uint32_t earlier[2])
{
	int64_t end = threads[life->utid].last_seen;
	bool is_latest = end >= threads[earlier[0]].last_seen;

	life->latest[0] = is_latest ? life->utid : earlier[0];
	if (is_latest)
		life->latest[1] = earlier[0];
	else if (earlier[1] && threads[earlier[1]].last_seen > end)
		life->latest[1] = earlier[1];
	else
		life->latest[1] = life->utid;
}

/* The idle task, utid 0, has no entry. */
int lifetimes_finish(struct schedule *schedule)
{
	const struct thread *threads = schedule->threads;
	struct lifetime *lives = calloc(schedule->thread_count, sizeof(*lives));
	size_t count = schedule->thread_count - 1;

	if (!lives)
		return -ENOMEM;
	for (uint32_t utid = 1; utid <= count; utid++)
		lives[utid - 1] = (struct lifetime){
			threads[utid].first_seen, utid, (uint16_t)threads[utid].pid, { utid, 0 }
		};
	qsort(lives, count, sizeof(*lives), compare_lifetimes);
	for (size_t i = 1; i < count; i++)
		if (lives[i].short_pid == lives[i - 1].short_pid)
			find_latest(threads, &lives[i], lives[i - 1].latest);
	schedule->lifetimes = lives;
	return 0;
}

/* How many of the @count @lives sort before @key, or like it. */
static size_t count_up_to(const struct lifetime *lives, size_t count, const struct lifetime *key)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (compare_lifetimes(&lives[middle], key) <= 0)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

int64_t schedule_find_thread(const struct schedule *schedule, uint16_t short_pid, int64_t time)
{
	int64_t found = short_pid ? SCHEDULE_UNKNOWN : 0, nearest = short_pid ? INT64_MAX : 0;
	const struct lifetime *lives = schedule->lifetimes;
	size_t count = schedule->thread_count - 1;
	size_t next = count_up_to(lives, count,
				  &(struct lifetime){ .start = time, .short_pid = short_pid });
	/* The nearest thread, and any that is as near, is among the two on either side. */
	uint32_t candidates[4] = { 0 };

	for (size_t i = 0; i < 2; i++) {
		if (next && lives[next - 1].short_pid == short_pid)
			candidates[i] = lives[next - 1].latest[i];
		if (next + i < count && lives[next + i].short_pid == short_pid)
			candidates[2 + i] = lives[next + i].utid;
	}
	for (size_t i = 0; i < 4; i++) {
		const struct thread *thread = &schedule->threads[candidates[i]];
		int64_t distance;

		if (!candidates[i])
			continue;
		distance = MAX(MAX(thread->first_seen - time, time - thread->last_seen), 0);
		if (distance <= nearest)
			found = distance < nearest ? (int64_t)candidates[i] : SCHEDULE_UNKNOWN;
		nearest = MIN(nearest, distance);
	}
	return found;
}
