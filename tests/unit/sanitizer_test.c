// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/common.h"
#include "core/byte_order.h"
#include "support/hostile_trace.h"
#include "support/sanitizer_model.h"
#include "support/trace_generator.h"

#define MAX_RECORDS 40000
#define RECORD sizeof(struct ft_record)

static struct ft_record raw[MAX_RECORDS], wanted[MAX_RECORDS], got[MAX_RECORDS];

static size_t load(const char *name, const char *suffix, struct ft_record *records)
{
	char path[256];
	size_t count;
	FILE *file;

	snprintf(path, sizeof(path), "tests/cases/%s%s", name, suffix);
	file = fopen(path, "rb");
	assert_non_null(file);
	count = fread(records, RECORD, MAX_RECORDS, file);
	fclose(file);
	return count;
}

static bool cleans_to(const struct sanitizer_settings *settings, size_t count, size_t chunk,
		      const struct sanitizer_counters *expected)
{
	struct sanitizer_counters counters;

	memcpy(got, raw, count * RECORD);
	counters = checked_clean(settings, got, count, chunk);
	return !memcmp(got, wanted, count * RECORD) &&
	       !memcmp(&counters, expected, sizeof(counters));
}

static void check_case(char *line)
{
	static const size_t chunks[] = { 1, 2, 3, 7, 64, 1023, 1024, 1025, 3073, MAX_RECORDS };
	struct sanitizer_settings settings = { .foreign = FT_BIG_ENDIAN };
	struct sanitizer_counters expected = { 0 };
	uint64_t *const columns[] = { &expected.records,       &expected.lost,
				      &expected.holes,	       &expected.reordered,
				      &expected.non_monotonic, &expected.blocked_moves,
				      &expected.implausible };
	char name[128];

	snprintf(name, sizeof(name), "sanitizer/%s", strsep(&line, "\t"));
	settings.cycles_per_ns = strtod(strsep(&line, "\t"), NULL);
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		*columns[i] = strtoull(strsep(&line, "\t"), NULL, 10);
	assert_int_equal(load(name, ".raw", raw), expected.records);
	assert_int_equal(load(name, ".clean", wanted), expected.records);
	for (size_t i = 0; i < 2 * ARRAY_SIZE(chunks); i++) {
		settings.scalar_only = i % 2;
		if (!cleans_to(&settings, expected.records, chunks[i / 2], &expected))
			fail_msg("%s, chunks of %zu, scalar %zu", name, chunks[i / 2], i % 2);
	}
}

static void cases_match_in_any_chunks(void **state)
{
	FILE *table = fopen("tests/cases/sanitizer/cases.tsv", "r");
	char line[512];
	int cases = 0;

	assert_non_null(table);
	assert_non_null(fgets(line, sizeof(line), table));
	for (; fgets(line, sizeof(line), table); cases++)
		check_case(line);
	fclose(table);
	assert_true(cases >= 29);
}

/* The trace is in raw[]. Returns the counters, so that a caller can see that rules were used. */
static struct sanitizer_counters check_against_model(uint64_t seed, size_t count,
						     double cycles_per_ns)
{
	struct sanitizer_settings settings = { .cycles_per_ns = cycles_per_ns,
					       .ties_in_order = seed % 5 == 0,
					       .foreign = seed % 7 == 0 };
	uint64_t random = seed;
	size_t chunk = 1 + trace_random(&random, 1U << trace_random(&random, 14));
	struct sanitizer_counters expected;

	memcpy(wanted, raw, count * RECORD);
	expected = model_clean(&settings, wanted, count);
	if (settings.foreign) {
		ft_records_to_foreign(raw, raw, count);
		ft_records_to_foreign(wanted, wanted, count);
	}
	if (!cleans_to(&settings, count, MAX_RECORDS, &expected))
		fail_msg("seed %" PRIu64 ", whole", seed);
	settings.scalar_only = seed % 2;
	if (!cleans_to(&settings, count, chunk, &expected))
		fail_msg("seed %" PRIu64 ", chunks of %zu", seed, chunk);
	return expected;
}

static void hostile_traces_match_the_model(void **state)
{
	unsigned int with_every_rule = 0;

	for (uint64_t seed = 0; seed < 3000; seed++) {
		double cycles_per_ns;
		size_t count = hostile_trace(seed, raw, &cycles_per_ns);
		struct sanitizer_counters counters =
			check_against_model(seed, count, cycles_per_ns);

		with_every_rule += counters.reordered && counters.blocked_moves &&
				   counters.non_monotonic && counters.implausible;
	}
	assert_true(with_every_rule > 20);
}

static void realistic_traces_match_the_model(void **state)
{
	for (uint64_t seed = 0; seed < 60; seed++) {
		struct trace_recipe recipe = trace_recipe_default(seed, 20000, seed % 3 ? 1 : 16);
		struct trace_generator *generator;

		recipe.locks = seed % 4 == 1;
		recipe.messages = seed % 10 == 2;
		recipe.outliers = 0.002;
		recipe.implausible = 0.02;
		generator = trace_generator_new(&recipe);
		check_against_model(seed, trace_generator_read(generator, raw, MAX_RECORDS),
				    TRACE_CYCLES_PER_NS);
		trace_generator_free(generator);
	}
}

/* CPUs take turns record by record, for long stretches between faults that are easy to miss. */
static void nearly_quiet_cpus_match_the_model(void **state)
{
	uint64_t implausible = 0;

	for (uint64_t seed = 0; seed < 120; seed++) {
		uint64_t random = seed, now[FT_MAX_CPUS] = { 0 };
		uint32_t cpus = 2U << seed % 8, seq = 0, bounds = seed % 3 ? 8 : 300;

		for (size_t i = 0; i < MAX_RECORDS / 2; i++) {
			uint8_t cpu = trace_random(&random, cpus), event = 104;
			uint64_t time = now[cpu] += trace_random(&random, 200);

			if (!trace_random(&random, bounds))
				event = trace_random(&random, 2) ? 100 : 106;
			if (!trace_random(&random, 40))
				now[cpu] -= MIN(now[cpu], trace_random(&random, 2000));
			if (!trace_random(&random, 10)) {
				event = 208 + !trace_random(&random, 4);
				time = trace_random(&random, 1U << trace_random(&random, 9));
			}
			seq += 1 + !trace_random(&random, 3000);
			raw[i] =
				(struct ft_record){ ft_make_stamp(time, 0), seq, cpu, event, 0, 0 };
		}
		implausible += check_against_model(seed, MAX_RECORDS / 2, 4).implausible;
	}
	assert_true(implausible > 1000);
}

/* Their sum is 2^64 cycles, which must not pass for none. */
static void huge_latencies_in_a_row_are_all_marked(void **state)
{
	const struct sanitizer_settings settings = { .cycles_per_ns = 256, .scalar_only = true };

	for (size_t i = 0; i < 1000; i++) {
		bool latency = i >= 10 && i < 10 + 512;

		raw[i] = (struct ft_record){ ft_make_stamp(latency ? 1ULL << 47 : 1000 + i, 1),
					     i,
					     0,
					     latency ? 208 : 100,
					     0,
					     0 };
	}
	assert_int_equal(checked_clean(&settings, raw, 1000, 1000).implausible, 512);
}

static void rising_times(size_t count, uint8_t cpu)
{
	for (size_t i = 0; i < count; i++)
		raw[i] = (struct ft_record){ ft_make_stamp(1000 + 100 * i, 1), i, cpu, 104, 0, 0 };
}

/* One fault in an otherwise quiet run, at each place in a vector. */
static void no_lane_hides_a_fault(void **state)
{
	for (size_t at = 40; at < 120; at++) {
		for (uint64_t latency = 49; latency <= 52; latency++) {
			rising_times(160, 3);
			raw[at - 1].event = raw[at + 1].event = raw[150].event = 100;
			raw[at].event = 208;
			raw[at].stamp = ft_make_stamp(latency, 0);
			assert_int_equal(check_against_model(1, 160, 4).implausible, latency > 50);
		}
		rising_times(160, 255);
		raw[at].event = raw[at + 1].event = raw[at + 2].event = 209;
		raw[at + 3].stamp = raw[at - 1].stamp;
		assert_int_equal(check_against_model(1, 160, 0).non_monotonic, 1);
	}
}

static void ties_are_in_order_only_on_slow_clocks(void **state)
{
	static const double rates[] = { 0, 24e6, 199e6, 200e6, 2.6e9 };

	for (size_t i = 0; i < ARRAY_SIZE(rates); i++) {
		struct trace_clock clock = { .hz = rates[i] };
		struct sanitizer_settings settings = sanitizer_settings_for(&clock, FT_BIG_ENDIAN);

		rising_times(5, 0);
		raw[2].stamp = raw[3].stamp;
		assert_int_equal(checked_clean(&settings, raw, 5, 5).non_monotonic,
				 i != 1 && i != 2);
	}
}

static int count_unmoved(void *context, const struct ft_record *records, size_t count)
{
	size_t *unmoved = context;

	*unmoved += records == raw + *unmoved ? count : 0;
	return 0;
}

static int refuse_mark(void *context, uint64_t index)
{
	return -ENOSPC;
}

static void records_in_sequence_go_out_at_once_and_uncopied(void **state)
{
	const struct sanitizer_output output = { .emit = count_unmoved, .mark = refuse_mark };
	size_t unmoved = 0;
	struct sanitizer *sanitizer =
		sanitizer_new(&(struct sanitizer_settings){ 0 }, &output, &unmoved);

	rising_times(5010, 0);
	assert_int_equal(sanitizer_feed(sanitizer, raw, 5000), 0);
	assert_int_equal(unmoved, 5000);
	assert_int_equal(sanitizer_settled(sanitizer), 4999);
	raw[5005].stamp = 0;
	assert_int_equal(sanitizer_feed(sanitizer, raw + 5000, 10), -ENOSPC);
	sanitizer_free(sanitizer);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cases_match_in_any_chunks),
		cmocka_unit_test(hostile_traces_match_the_model),
		cmocka_unit_test(realistic_traces_match_the_model),
		cmocka_unit_test(nearly_quiet_cpus_match_the_model),
		cmocka_unit_test(huge_latencies_in_a_row_are_all_marked),
		cmocka_unit_test(no_lane_hides_a_fault),
		cmocka_unit_test(ties_are_in_order_only_on_slow_clocks),
		cmocka_unit_test(records_in_sequence_go_out_at_once_and_uncopied),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
