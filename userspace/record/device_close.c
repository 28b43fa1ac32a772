// SPDX-License-Identifier: GPL-2.0-only
/*
 * The order in which closes begin does not give the order of their messages: since Linux 4.8,
 * timers that end within some 64 ms of each other fire as one batch. So each thread reads the log
 * as its close returns. Whenever there are just as many counts as closes that have returned, the
 * newest counts belong to the newest returns.
 */
#include <sched.h>
#include <stdatomic.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/common.h"
#include "record/device_close.h"
#include "record/housekeeping.h"
#include "record/signals.h"

#define LAST_CLOSE_AT_LEAST_NS (NS_PER_S / 2)
#define LOCK_TRIES 250
#define LOCK_PAUSE_US 20000

struct batch {
	struct closing *closings;
	atomic_size_t started;
	struct kernel_log *log; /* NULL if no counts are wanted */
	pthread_mutex_t lock; /* for the log and the rest */
	struct closing **returned; /* the last closes, in the order of their return */
	size_t returns, messages;
	size_t matched; /* how many of each have been matched with the other */
	int64_t common; /* the count in every unmatched message; -1 if they differ */
};

static void match_counts(struct batch *batch, struct closing *closing)
{
	uint32_t count;

	pthread_mutex_lock(&batch->lock);
	batch->returned[batch->returns++] = closing;
	while (kernel_log_next_count(batch->log, &count)) {
		bool is_first = batch->messages++ == batch->matched;

		batch->common = is_first || batch->common == count ? (int64_t)count : -1;
	}
	while (batch->messages == batch->returns && batch->matched < batch->returns)
		batch->returned[batch->matched++]->logged = batch->common;
	pthread_mutex_unlock(&batch->lock);
}

static void *close_next(void *argument)
{
	struct batch *batch = argument;
	struct closing *closing = &batch->closings[batch->started++];
	int64_t began = clock_ns(CLOCK_MONOTONIC);

	close(closing->fd);
	closing->was_last = clock_ns(CLOCK_MONOTONIC) - began > LAST_CLOSE_AT_LEAST_NS;
	closing->logged = -1;
	if (batch->log && closing->was_last)
		match_counts(batch, closing);
	return NULL;
}

static void close_together(struct batch *batch, size_t count)
{
	pthread_t threads[count + 1];
	size_t started = 0;

	for (size_t i = 0; i < count; i++) {
		if (i + 1 < count && !start_deaf_thread(&threads[started], close_next, batch))
			started++;
		else
			close_next(batch);
	}
	while (started)
		pthread_join(threads[--started], NULL);
}

/* On one CPU and under SCHED_FIFO, each thread has read the log before the next one wakes. */
static void close_in_turn(struct batch *batch, size_t count)
{
	struct sched_param usual_priority;
	int usual_policy = sched_getscheduler(0);
	cpu_set_t usual_cpus;

	sched_getparam(0, &usual_priority);
	sched_getaffinity(0, sizeof(usual_cpus), &usual_cpus);
	move_to_cpu(sched_getcpu());
	sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 });
	kernel_log_catch_up(batch->log);
	close_together(batch, count);
	sched_setscheduler(0, usual_policy, &usual_priority);
	sched_setaffinity(0, sizeof(usual_cpus), &usual_cpus);
	/* Another program's messages came among ours. */
	for (size_t i = 0; batch->messages != batch->returns && i < count; i++)
		batch->closings[i].logged = -1;
}

void devices_close(struct closing *closings, size_t count, struct kernel_log *log,
		   bool wants_counts)
{
	struct closing *returned[count + 1];
	struct batch batch = { .closings = closings,
			       .log = wants_counts && log->fd >= 0 ? log : NULL,
			       .lock = PTHREAD_MUTEX_INITIALIZER,
			       .returned = returned };

	/*
	 * Scripts stop both wrappers at once. One that is stuck must not hold up the other for
	 * ever.
	 */
	for (int try = 0; count && log->fd >= 0 && try < LOCK_TRIES &&
			  flock(log->fd, LOCK_NB | (batch.log ? LOCK_EX : LOCK_SH));
	     try++)
		usleep(LOCK_PAUSE_US);
	if (batch.log)
		close_in_turn(&batch, count);
	else
		close_together(&batch, count);
	flock(log->fd, LOCK_UN);
}
