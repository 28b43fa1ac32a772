// SPDX-License-Identifier: GPL-2.0-only
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "core/byte_order.h"

#define CASE_RECORDS 5

static void load(const char *path, struct ft_record *records)
{
	FILE *file = fopen(path, "rb");

	assert_non_null(file);
	assert_int_equal(fread(records, sizeof(*records), CASE_RECORDS, file), CASE_RECORDS);
	fclose(file);
}

static void overheads_convert_as_two_compilers_wrote_them(void **state)
{
	struct ft_record big[CASE_RECORDS], little[CASE_RECORDS], got[CASE_RECORDS];
	const struct ft_record *native = FT_BIG_ENDIAN ? big : little;
	const struct ft_record *foreign = FT_BIG_ENDIAN ? little : big;

	load("tests/cases/input/big-endian.raw", big);
	load("tests/cases/input/big-endian.as-little.raw", little);
	ft_records_from_foreign(got, foreign, CASE_RECORDS);
	assert_memory_equal(got, native, sizeof(got));
	ft_records_to_foreign(got, got, CASE_RECORDS);
	assert_memory_equal(got, foreign, sizeof(got));
}

static void put(void *field, size_t size, uint64_t value)
{
	for (size_t i = 0; i < size; i++)
		((uint8_t *)field)[FT_BIG_ENDIAN ? i : size - 1 - i] = value >> 8 * i;
}

static struct st_record foreign_timed(enum st_type type, uint32_t job, size_t size, uint64_t value)
{
	struct st_record record = { .type = type, .cpu = 3 };

	put(&record.pid, 2, 0x1234);
	put(&record.job, 4, job);
	put(&record.time, 8, 0x0102030405);
	put(&record.word, size, value);
	st_records_from_foreign(&record, &record, 1);
	assert_true(record.type == type && record.cpu == 3 && record.pid == 0x1234);
	assert_true(record.job == job && record.time == 0x0102030405);
	return record;
}

static void each_type_converts_its_own_payload(void **state)
{
	const uint64_t forced = FT_BIG_ENDIAN ? 777 << 1 | 1 : 1ULL << 63 | 777;
	const uint64_t stock = st_make_stock_word(0x2f1234, 99, 10, ST_STATE_SLEEPING);
	struct st_record completion = foreign_timed(ST_COMPLETION, 7, 8, forced);

	assert_true(st_forced(&completion) && st_exec_time(&completion) == 777);
	assert_int_equal(foreign_timed(ST_RELEASE, 7, 8, 1ULL << 40).word, 1ULL << 40);
	assert_int_equal(foreign_timed(ST_SYS_RELEASE, 7, 8, 5).word, 5);
	assert_int_equal(foreign_timed(ST_SWITCH_AWAY, 7, 8, 5).word, 5);
	assert_int_equal(foreign_timed(ST_SWITCH_TO, 7, 4, 70000).half[0], 70000);
	assert_int_equal(foreign_timed(ST_ACTION, 7, 1, 9).byte[0], 9);
	assert_int_equal(foreign_timed(ST_SWITCH_TO, 0, 8, stock).word, stock);
	assert_int_equal(foreign_timed(ST_BLOCK, 0, 8, stock).word, stock);
}

static void names_stay_and_parameters_convert(void **state)
{
	struct st_record records[2] = { { .type = ST_NAME, .name = "rtspin" },
					{ .type = ST_PARAM, .param.partition = 2 } };

	put(&records[1].param.cost, 4, 1000);
	put(&records[1].param.period, 4, 2000);
	put(&records[1].param.phase, 4, 3000);
	st_records_from_foreign(records, records, 2);
	assert_string_equal(records[0].name, "rtspin");
	assert_true(records[1].param.cost == 1000 && records[1].param.period == 2000);
	assert_true(records[1].param.phase == 3000 && records[1].param.partition == 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(overheads_convert_as_two_compilers_wrote_them),
		cmocka_unit_test(each_type_converts_its_own_payload),
		cmocka_unit_test(names_stay_and_parameters_convert),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
