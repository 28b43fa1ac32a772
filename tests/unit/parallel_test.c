// SPDX-License-Identifier: GPL-2.0-only
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "base/parallel.h"

#define JOBS 1000

static int count_and_fail_some(void *context, size_t index)
{
	((int *)context)[index]++;
	return index % 100 == 37 ? -(int)index : 0;
}

static void every_job_runs_once_and_the_first_failure_counts(void **state)
{
	int runs[JOBS] = { 0 };

	assert_int_equal(parallel_run(0, count_and_fail_some, runs), 0);
	assert_int_equal(parallel_run(JOBS, count_and_fail_some, runs), -37);
	for (size_t i = 0; i < JOBS; i++)
		assert_int_equal(runs[i], 1);
}

struct meeting {
	pthread_barrier_t started;
	size_t cores;
};

static void *count_cores(void *argument)
{
	struct meeting *meeting = argument;

	pthread_barrier_wait(&meeting->started);
	meeting->cores = parallel_cores();
	return NULL;
}

static void a_helper_is_not_left_pinned(void **state)
{
	size_t cores = parallel_cores();

	for (size_t index = 0; index <= cores; index++) {
		struct meeting meeting = { 0 };
		pthread_t thread;

		pthread_barrier_init(&meeting.started, NULL, 2);
		assert_int_equal(parallel_start(&thread, index, count_cores, &meeting), 0);
		pthread_barrier_wait(&meeting.started);
		pthread_join(thread, NULL);
		assert_int_equal(meeting.cores, cores);
		assert_int_equal(parallel_cores(), cores);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_job_runs_once_and_the_first_failure_counts),
		cmocka_unit_test(a_helper_is_not_left_pinned),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
