// SPDX-License-Identifier: GPL-2.0-only
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/common.h"
#include "core/clock.h"
#include "support/trace_generator.h"

static struct event_table events;

static struct ft_record record_at(uint8_t event, uint64_t time, uint8_t cpu)
{
	return (struct ft_record){ .stamp = ft_make_stamp(time, 0), .event = event, .cpu = cpu };
}

static int64_t read_time(struct clock_reader *reader, uint64_t time)
{
	struct ft_record record = record_at(FT_SCHED, time, 0);

	return clock_reader_next(reader, &record, 0);
}

static void outliers_leave_later_times_alone(void **state)
{
	for (uint64_t round = 0; round < 400; round++) {
		struct trace_clock clock = { .bits = round % 2 ? 32 : 48,
					     .anchor_count = round / 2 % 2 };
		uint64_t seed = round, period = 1ULL << clock.bits, ticks = period / 3;
		struct clock_reader reader;

		if (clock.anchor_count)
			clock.anchors[0].ticks = ticks += 5 * period;
		clock_reader_init(&reader, &clock, &events);
		for (int i = 0; i < 3000; i++) {
			ticks += period / 1000000 * trace_random(&seed, 2000);
			assert_int_equal(read_time(&reader, ticks % period), ticks);
			/* Far from the true time, so that it cannot be taken for it. */
			for (unsigned int j = i % 10 ? 0 : trace_random(&seed, 3); j; j--)
				read_time(&reader,
					  (ticks + period / 100 * (1 + trace_random(&seed, 98))) %
						  period);
		}
		assert_true(ticks > 2 * period);
	}
}

static void a_long_silence_runs_forward(void **state)
{
	const struct trace_clock clock = { .bits = 32 };
	struct clock_reader reader;

	clock_reader_init(&reader, &clock, &events);
	for (uint64_t ticks = 1000; ticks < 1ULL << 37; ticks += 3000000000) {
		assert_int_equal(read_time(&reader, (uint32_t)ticks), ticks);
		assert_int_equal(read_time(&reader, (uint32_t)(ticks - 10)), ticks - 10);
	}
}

static void a_latency_takes_the_time_of_its_handler(void **state)
{
	const struct ft_record records[] = {
		record_at(FT_SCHED, 1000, 0),
		record_at(FT_TIMER_LATENCY, 7, 0),
		record_at(FT_SCHED, 4000, 1),
		record_at(FT_MARKED, 1ULL << 40, 0),
		record_at(FT_RELEASE, 5000, 0),
		record_at(FT_END(FT_RELEASE), 5100, 0),
		record_at(FT_RELEASE_LATENCY, 9, 0),
		record_at(FT_SCHED, 9000, 0),
		record_at(FT_TIMER_LATENCY, 1ULL << 31, 0),
	};
	static const int64_t expected[] = { 1000, 5000, 4000, 5000, 5000, 5100, 5100, 9000, 9000 };
	struct clock_reader reader;

	clock_reader_init(&reader, &(struct trace_clock){ .bits = 48 }, &events);
	for (size_t i = 0; i < ARRAY_SIZE(records); i++)
		assert_int_equal(
			clock_reader_next(&reader, &records[i], ARRAY_SIZE(records) - i - 1),
			expected[i]);
}

static void anchors_place_ticks_on_the_monotonic_clock(void **state)
{
	const int64_t base = 1LL << 60;
	struct trace_clock clock = { .anchors = { { base, 5000 }, { base + 2000000, 1005100 } } };

	assert_int_equal(clock_place(&clock, 1234), 1234);
	clock.hz = 2e9;
	assert_int_equal(clock_place(&clock, 1234), 617);
	clock.anchor_count = 1;
	assert_int_equal(clock_place(&clock, base + 1000000), 505000);
	assert_int_equal(clock_place(&clock, base - 2), 4999);
	clock.anchor_count = 2;
	assert_int_equal(clock_place(&clock, base + 1000000), 505050);
	assert_int_equal(clock_place(&clock, base + 2000000), 1005100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(outliers_leave_later_times_alone),
		cmocka_unit_test(a_long_silence_runs_forward),
		cmocka_unit_test(a_latency_takes_the_time_of_its_handler),
		cmocka_unit_test(anchors_place_ticks_on_the_monotonic_clock),
	};

	event_table_init(&events);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
