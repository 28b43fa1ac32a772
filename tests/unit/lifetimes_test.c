// SPDX-License-Identifier: GPL-2.0-only
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include "support/trace_generator.h"
#include "core/schedule.h"

#include <cmocka.h>

#define LAST_TIME 200

/* Looks at every moment's neighbours in turn, further and further away. */
static int64_t nearest_thread(const struct schedule *schedule, uint16_t short_pid, int64_t time)
{
	for (int64_t reach = 0; reach <= LAST_TIME; reach++) {
		int64_t found = 0, count = 0;

		for (size_t utid = 1; utid < schedule->thread_count; utid++) {
			const struct thread *thread = &schedule->threads[utid];

			if ((uint16_t)thread->pid == short_pid &&
			    thread->first_seen - reach <= time &&
			    time <= thread->last_seen + reach) {
				found = (int64_t)utid;
				count++;
			}
		}
		if (count)
			return count == 1 ? found : SCHEDULE_UNKNOWN;
	}
	return SCHEDULE_UNKNOWN;
}

static void a_short_pid_is_the_nearest_thread_unless_two_are_as_near(void **state)
{
	uint64_t random = 1;

	for (int round = 0; round < 200; round++) {
		struct schedule schedule;

		assert_int_equal(schedule_begin(&schedule, &(struct schedule_visitor){ 0 }, NULL),
				 0);
		for (int64_t time = 1; time < LAST_TIME; time += trace_random(&random, 20)) {
			uint32_t pid =
				trace_random(&random, 6) << 16 | (1 + trace_random(&random, 3));
			const struct st_record record = { .type = ST_RESUME, .time = time };

			assert_int_equal(schedule_feed(&schedule, &record, pid, time), 0);
		}
		assert_int_equal(schedule_finish(&schedule), 0);
		for (uint16_t short_pid = 1; short_pid <= 4; short_pid++)
			for (int64_t time = 0; time <= LAST_TIME; time++)
				assert_int_equal(schedule_find_thread(&schedule, short_pid, time),
						 nearest_thread(&schedule, short_pid, time));
		schedule_free(&schedule);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_short_pid_is_the_nearest_thread_unless_two_are_as_near),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
