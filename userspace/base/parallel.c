// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sched.h>

#include "base/common.h"
#include "base/parallel.h"

struct pool {
	int (*job)(void *context, size_t index);
	void *context;
	size_t count;
	pthread_mutex_t lock;
	size_t next; /* the lowest job that no thread has taken */
	size_t first_failed; /* the count, while no job has failed */
	int result; /* that of the first failed job */
};

size_t parallel_cores(void)
{
	cpu_set_t allowed;

	return sched_getaffinity(0, sizeof(allowed), &allowed) ? 1 : CPU_COUNT(&allowed);
}

static int core_after(int core, size_t steps, const cpu_set_t *allowed)
{
	while (steps) {
		core = (core + 1) % CPU_SETSIZE;
		steps -= CPU_ISSET(core, allowed);
	}
	return core;
}

/* Left alone, a thread stays on its creator's core under isolcpus, or a scheduler that packs. */
int parallel_start(pthread_t *thread, size_t index, void *(*run)(void *), void *argument)
{
	pthread_attr_t attributes;
	cpu_set_t allowed, first;
	int err;

	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		return -EINVAL;
	CPU_ZERO(&first);
	CPU_SET(core_after(sched_getcpu(), index + 1, &allowed), &first);
	pthread_attr_init(&attributes);
	pthread_attr_setaffinity_np(&attributes, sizeof(first), &first);
	err = pthread_create(thread, &attributes, run, argument);
	pthread_attr_destroy(&attributes);
	if (!err)
		pthread_setaffinity_np(*thread, sizeof(allowed), &allowed);
	return -err;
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

	/* If a thread cannot be started, the others do its share. */
	while (started + 1 < MIN(count, cores) &&
	       !parallel_start(&helpers[started], started, work, &pool))
		started++;
	work(&pool);
	while (started)
		pthread_join(helpers[--started], NULL);
	return pool.result;
}
