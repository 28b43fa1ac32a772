// SPDX-License-Identifier: GPL-2.0-only
#include <pthread.h>
#include <sched.h>

#include "base/common.h"
#include "base/parallel.h"

struct pool {
	int (*job)(void *context, size_t index);
	void *context;
	size_t count;
	pthread_mutex_t lock;
	size_t next;
	size_t first_failed;
	int result;
};

size_t parallel_cores(void)
{
	cpu_set_t allowed;

	return sched_getaffinity(0, sizeof(allowed), &allowed) ? 1 : CPU_COUNT(&allowed);
}

static void *work(void *argument)
{
	struct pool *pool = argument;

	pthread_mutex_lock(&pool->lock);
	while (pool->next < pool->count) {
		size_t index = pool->next++;
		int result;

		pthread_mutex_unlock(&pool->lock);
		result = pool->job(pool->context, index);
		pthread_mutex_lock(&pool->lock);
		if (result && index < pool->first_failed) {
			pool->first_failed = index;
			pool->result = result;
		}
	}
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

int parallel_run(size_t count, int (*job)(void *context, size_t index), void *context)
{
	struct pool pool = { .job = job,
			     .context = context,
			     .count = count,
			     .lock = PTHREAD_MUTEX_INITIALIZER,
			     .first_failed = count };
	pthread_t helpers[CPU_SETSIZE];
	size_t cores = parallel_cores(), started = 0;

	/* The others do the work of a thread that cannot be had. */
	while (started + 1 < MIN(count, cores) &&
	       !pthread_create(&helpers[started], NULL, work, &pool))
		started++;
	work(&pool);
	while (started)
		pthread_join(helpers[--started], NULL);
	return pool.result;
}
