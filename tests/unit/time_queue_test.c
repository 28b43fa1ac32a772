// SPDX-License-Identifier: GPL-2.0-only
#include <setjmp.h>
#include <stdarg.h>

#include "support/trace_generator.h"
#include "base/time_queue.h"

#include <cmocka.h>

struct row {
	int64_t time;
	int64_t number;
};

struct check {
	bool by_time;
	struct row last;
	int64_t count, sum;
};

static void check_row(struct check *check, const struct row *row)
{
	if (check->count && check->by_time && row->time != check->last.time)
		assert_true(row->time > check->last.time);
	else if (check->count)
		assert_true(row->number > check->last.number);
	check->last = *row;
	check->count++;
	check->sum += row->number;
}

static void rows_leave_by_time_and_ties_as_they_came(void **state)
{
	for (uint64_t round = 0; round < 200; round++) {
		uint64_t seed = round;
		struct time_queue queue = { .row_size = sizeof(struct row),
					    .held_rows =
						    1 + trace_random(&seed, round % 2 ? 20 : 1500),
					    .keeps_order = round % 5 == 0 };
		struct check check = { .by_time = !queue.keeps_order };
		int64_t count = round < 3 ? (int64_t)round : trace_random(&seed, 3000);
		uint32_t disorder = 1 + trace_random(&seed, 400);

		for (int64_t i = 0; i < count; i++) {
			struct row row = { i % 700 / 3 - trace_random(&seed, disorder), i };

			assert_int_equal(time_queue_add(&queue, &row), 0);
		}
		assert_int_equal(time_queue_sort(&queue), 0);
		for (const struct row *row; (row = time_queue_next(&queue));)
			check_row(&check, row);
		assert_int_equal(check.count, count);
		assert_int_equal(check.sum, count * (count - 1) / 2);
		assert_int_equal(time_queue_close(&queue), 0);
	}
}

static void rows_that_come_nearly_in_order_make_one_piece(void **state)
{
	struct time_queue queue = { .row_size = sizeof(struct row), .held_rows = 80 };

	for (int64_t i = 0; i < 1000; i++)
		assert_int_equal(time_queue_add(&queue, &(struct row){ i - i % 4 * 2, i }), 0);
	assert_int_equal(time_queue_sort(&queue), 0);
	assert_int_equal(queue.pieces.count, 1);
	assert_int_equal(time_queue_close(&queue), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rows_leave_by_time_and_ties_as_they_came),
		cmocka_unit_test(rows_that_come_nearly_in_order_make_one_piece),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
