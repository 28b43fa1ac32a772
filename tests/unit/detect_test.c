// SPDX-License-Identifier: GPL-2.0-only
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/common.h"
#include "input/detect.h"
#include "core/byte_order.h"
#include "core/events.h"
#include "support/memory_file.h"
#include "support/trace_generator.h"

#define RECORDS (DETECT_BYTES / sizeof(struct ft_record))

extern const struct input_format overheads_format, sched_format, float32_format;

static void expect(const void *data, size_t size, const struct input_format *format, bool foreign)
{
	struct data_type type = detect_data("x.bin", data, size);

	if (type.format != format || (format && type.big_endian != (foreign != FT_BIG_ENDIAN)))
		fail_msg("%zu bytes of format %s, foreign %d, look like %s, big-endian %d", size,
			 format ? format->name : "none", foreign, type.looks_like, type.big_endian);
}

static void expect_overheads(struct ft_record *records, size_t count)
{
	expect(records, count * sizeof(*records), &overheads_format, false);
	ft_records_to_foreign(records, records, count);
	expect(records, count * sizeof(*records), &overheads_format, true);
	ft_records_from_foreign(records, records, count);
}

static void scramble(uint64_t *seed, void *data, size_t size)
{
	for (unsigned char *byte = data; size--; byte++)
		*byte = trace_random(seed, 256);
}

static void overheads_of_any_shape_and_length_in_either_order(void **state)
{
	static const size_t counts[] = { 4, 6, 15, 100, RECORDS - 500 };

	for (uint64_t seed = 0; seed < 200; seed++) {
		struct trace_recipe recipe = trace_recipe_default(seed, RECORDS, seed % 2 ? 16 : 1);
		struct ft_record *records;

		recipe.shape = seed / 2 % TRACE_SHAPES;
		recipe.locks = seed % 3 == 0;
		recipe.messages = seed % 7 == 0;
		records = trace_generate(&recipe);
		for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
			expect_overheads(records + seed, counts[i]);
		free(records);
	}
}

static void damage(uint64_t *seed, struct ft_record *record, unsigned int kind)
{
	switch (kind) {
	case 0:
		if (trace_random(seed, 2))
			scramble(seed, record, sizeof(*record));
		break;
	case 1:
		if (trace_random(seed, 10))
			memset(record, 0, sizeof(*record));
		break;
	case 2:
		scramble(seed, &record->stamp, sizeof(record->stamp));
		break;
	case 3:
		scramble(seed, &record->seq, sizeof(record->seq));
		break;
	case 4:
		scramble(seed, &record->padding, 1);
		break;
	case 5: /* a fork's events */
		record->event = 221 + record->event % 30;
		break;
	case 6: /* a board without a counter */
		record->stamp = 0;
		break;
	default:
		record->event = FT_MARKED;
	}
}

static void a_heavily_damaged_trace_is_still_a_trace(void **state)
{
	for (uint64_t round = 0; round < 80; round++) {
		struct trace_recipe recipe = trace_recipe_default(round, RECORDS, 4);
		struct ft_record *records;
		uint64_t seed = round;

		recipe.holes = recipe.disorder = recipe.outliers = 0.2;
		records = trace_generate(&recipe);
		for (size_t i = 0; i < RECORDS; i++)
			damage(&seed, &records[i], round % 8);
		expect_overheads(records, RECORDS);
		free(records);
	}
}

static void a_ruined_start_is_looked_past(void **state)
{
	struct trace_recipe recipe = trace_recipe_default(1, 10 * RECORDS, 1);
	struct ft_record *records = trace_generate(&recipe);
	struct data_type type = { 0 };
	struct memory_file file;
	uint64_t seed = 1;

	ft_records_to_foreign(records, records, recipe.records);
	scramble(&seed, records, 4 * DETECT_BYTES);
	file = memory_file_of(records, 10 * DETECT_BYTES);
	assert_int_equal(detect_file("x", file.fd, &type), 0);
	assert_ptr_equal(type.format, &overheads_format);
	assert_int_not_equal(type.big_endian, FT_BIG_ENDIAN);
	close(file.fd);
	free(records);
}

static void a_timestamp_may_begin_like_gzip(void **state)
{
	struct trace_recipe recipe = trace_recipe_default(1, 100, 1);
	struct ft_record *records = trace_generate(&recipe);

	memcpy(records, (unsigned char[]){ 0x1f, 0x8b, 0x08 }, 3);
	expect(records, 100 * sizeof(*records), &overheads_format, false);
	free(records);
}

static void schedules_in_either_order(void **state)
{
	static struct st_record records[200];

	for (uint64_t round = 0; round < 200; round++) {
		uint64_t seed = round, time = 1000000000ULL * trace_random(&seed, 1000000);
		size_t count = 2 + round % 198;

		for (size_t i = 0; i < count; i++) {
			time += trace_random(&seed, 10000000);
			records[i] = (struct st_record){ .type = ST_BLOCK + i % 2,
							 .cpu = round % 8,
							 .pid = trace_random(&seed, 32768),
							 .job = round % 2 ? 0 : 2 + i };
			records[i].time = time;
		}
		expect(records, count * sizeof(*records), &sched_format, false);
		for (struct st_record *record = records; record != records + count; record++) {
			record->pid = __builtin_bswap16(record->pid);
			record->job = __builtin_bswap32(record->job);
			record->time = __builtin_bswap64(record->time);
		}
		expect(records, count * sizeof(*records), &sched_format, true);
	}
}

static void other_data_is_refused(void **state)
{
	static union {
		uint32_t narrow[DETECT_BYTES / 4];
		uint64_t wide[DETECT_BYTES / 8];
		double real[DETECT_BYTES / 8];
	} data;
	uint64_t seed = 3;

	expect(&data, sizeof(data), NULL, false);
	for (size_t size = 96; size < sizeof(data); size += size / 20) {
		scramble(&seed, &data, size);
		expect(&data, size, NULL, false);
	}
	for (size_t i = 0; i < ARRAY_SIZE(data.narrow); i++)
		data.narrow[i] = i;
	expect(&data, sizeof(data), NULL, false);
	for (size_t i = 0; i < ARRAY_SIZE(data.wide); i++)
		data.wide[i] = 349621498087 + i * 1000;
	expect(&data, sizeof(data), NULL, false);
	for (size_t i = 0; i < ARRAY_SIZE(data.real); i++)
		data.real[i] = trace_random(&seed, 100000) / 7.0;
	expect(&data, sizeof(data), NULL, false);
}

static void samples_are_known_by_value_or_by_name(void **state)
{
	float samples[1000];
	uint64_t seed = 4;

	for (size_t i = 0; i < ARRAY_SIZE(samples); i++)
		samples[i] = (float)(500 + trace_random(&seed, 9000));
	expect(samples, sizeof(samples), &float32_format, false);
	assert_ptr_equal(detect_data("a.SF32", samples, 4).format, &float32_format);
	samples[5] = -1;
	assert_ptr_equal(detect_data("a.float32", samples, sizeof(samples)).format,
			 &float32_format);
}

static void an_empty_file_goes_by_its_name(void **state)
{
	assert_ptr_equal(detect_data("a/x.bin", "", 0).format, &overheads_format);
	assert_ptr_equal(detect_data("a/st-4.bin", "", 0).format, &sched_format);
	assert_ptr_equal(detect_data("schedule_host=a_cpu=0.bin", "", 0).format, &sched_format);
	assert_ptr_equal(detect_data("overheads_scheduler=P-FP.bin", "", 0).format,
			 &overheads_format);
	assert_ptr_equal(detect_data("overheads_overhead=CXS.float32", "", 0).format,
			 &float32_format);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(overheads_of_any_shape_and_length_in_either_order),
		cmocka_unit_test(a_heavily_damaged_trace_is_still_a_trace),
		cmocka_unit_test(a_ruined_start_is_looked_past),
		cmocka_unit_test(a_timestamp_may_begin_like_gzip),
		cmocka_unit_test(schedules_in_either_order),
		cmocka_unit_test(other_data_is_refused),
		cmocka_unit_test(samples_are_known_by_value_or_by_name),
		cmocka_unit_test(an_empty_file_goes_by_its_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
