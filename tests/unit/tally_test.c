// SPDX-License-Identifier: GPL-2.0-only
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "analyze/stats/tally.h"
#include "support/trace_generator.h"

#define MAX_ENTRIES 3000

static struct tally_entry added[MAX_ENTRIES];
static size_t added_count;

struct check {
	size_t at;
	uint64_t used; /* of that entry's count */
};

static int compare(const void *left, const void *right)
{
	const struct tally_entry *a = left, *b = right;

	if (a->row != b->row)
		return a->row < b->row ? -1 : 1;
	return (a->value > b->value) - (a->value < b->value);
}

static void check_entry(void *context, const struct tally_entry *entry)
{
	struct check *check = context;

	assert_true(check->at < added_count);
	assert_int_equal(compare(entry, &added[check->at]), 0);
	for (check->used += entry->count;
	     check->at < added_count && check->used >= added[check->at].count; check->at++) {
		assert_int_equal(compare(entry, &added[check->at]), 0);
		check->used -= added[check->at].count;
	}
}

static struct tally_entry random_entry(uint64_t *seed, uint32_t values)
{
	return (struct tally_entry){
		.value = trace_random(seed, values) / 2600.0,
		.row = trace_random(seed, 3) * 5000000,
		.count = trace_random(seed, 20) ? 1 + trace_random(seed, 3) : UINT32_MAX,
	};
}

static void any_capacity_gives_what_sorting_gives(void **state)
{
	size_t spilled = 0;

	for (uint64_t round = 0; round < 100; round++) {
		uint64_t seed = round;
		uint32_t values = 1U << trace_random(&seed, 30);
		struct tally whole, part;
		struct spill_file file = { 0 };

		assert_int_equal(tally_init(&whole, &file, 32 << trace_random(&seed, 8)), 0);
		assert_int_equal(tally_init(&part, &file, 32 << trace_random(&seed, 8)), 0);
		for (int i = 0; i < 100; i++)
			assert_int_equal(tally_add(&part, random_entry(&seed, values)), 0);
		tally_clear(&part);
		added_count = trace_random(&seed, MAX_ENTRIES);
		for (size_t i = 0; i < added_count; i++) {
			added[i] = random_entry(&seed, values);
			assert_int_equal(tally_add(&part, added[i]), 0);
			if (i + 1 == added_count || !trace_random(&seed, 500))
				assert_int_equal(tally_absorb(&whole, &part), 0);
		}
		qsort(added, added_count, sizeof(*added), compare);
		for (int walk = 0; walk < 2; walk++) {
			struct check check = { 0 };

			assert_int_equal(tally_walk(&whole, check_entry, &check), 0);
			assert_int_equal(check.at, added_count);
			assert_int_equal(check.used, 0);
		}
		spilled += whole.pieces.count > 1;
		tally_free(&whole);
		tally_free(&part);
		spill_file_close(&file);
	}
	assert_in_range(spilled, 20, 95);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(
		any_capacity_gives_what_sorting_gives) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
