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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_job_runs_once_and_the_first_failure_counts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
