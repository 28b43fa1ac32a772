// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "analyze/explain/follow_state.h"
#include "base/common.h"

#define MAX_BOOKMARKS 128
#define ROOM_BYTES (5 * MIB)

static size_t threads_size(const struct follower *follower)
{
	return follower->survey->threads.count * sizeof(struct followed_thread);
}

uint64_t bookmark_due(const struct follower *follower)
{
	size_t most =
		MIN(ROOM_BYTES / (sizeof(struct bookmark) + threads_size(follower)), MAX_BOOKMARKS);
	uint64_t spacing = MAX(follower->survey->records / (most + 1), LONG_WAIT_RECORDS);

	return follower->bookmarks.count < most ? (follower->bookmarks.count + 1) * spacing :
						  UINT64_MAX;
}

const struct bookmark *bookmark_before(const struct follower *follower, int64_t time)
{
	const struct bookmark *found = NULL;

	array_for_each(bookmark, &follower->bookmarks)
		if ((*bookmark)->headway.time < time)
			found = *bookmark;
	return found;
}

static int copy_handlers(cpu_handlers *to, const cpu_handlers *from)
{
	for (size_t cpu = 0; cpu < FT_MAX_CPUS; cpu++) {
		to[cpu].count = 0;
		array_for_each(handler, &from[cpu])
			if (array_add(&to[cpu], *handler))
				return -ENOMEM;
	}
	return 0;
}

int bookmark_add(struct follower *follower, const struct headway *headway,
		 const struct followed_thread *threads, const struct cpu_log *cpus)
{
	struct bookmark *bookmark = calloc(1, sizeof(*bookmark));

	if (!bookmark || array_add(&follower->bookmarks, bookmark)) {
		free(bookmark);
		return -ENOMEM;
	}
	bookmark->headway = *headway;
	bookmark->threads = malloc(threads_size(follower));
	if (!bookmark->threads)
		return -ENOMEM;
	/*
	 * A thread without a record so far is as it was at the start, whatever its turns supposed.
	 */
	for (size_t utid = 0; utid < follower->survey->threads.count; utid++) {
		bookmark->threads[utid] = threads[utid];
		bookmark->threads[utid].first = NULL;
		bookmark->threads[utid].is_asleep &= threads[utid].era != 0;
	}
	for (size_t cpu = 0; cpu < FT_MAX_CPUS; cpu++)
		bookmark->cpus[cpu] = cpu_log_present(&cpus[cpu]);
	return copy_handlers(bookmark->handlers, follower->survey->handlers.by_cpu);
}

int bookmark_restore(const struct follower *follower, const struct bookmark *bookmark,
		     struct followed_thread *threads, struct cpu_log *cpus)
{
	memcpy(threads, bookmark->threads, threads_size(follower));
	for (size_t cpu = 0; cpu < FT_MAX_CPUS; cpu++) {
		cpu_log_free(&cpus[cpu]);
		cpus[cpu] = bookmark->cpus[cpu];
	}
	return copy_handlers(follower->survey->handlers.by_cpu, bookmark->handlers);
}

void bookmarks_free(struct follower *follower)
{
	array_for_each(bookmark, &follower->bookmarks) {
		for (size_t cpu = 0; cpu < FT_MAX_CPUS; cpu++)
			free((*bookmark)->handlers[cpu].items);
		free((*bookmark)->threads);
		free(*bookmark);
	}
	free(follower->bookmarks.items);
}
