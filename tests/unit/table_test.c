// SPDX-License-Identifier: GPL-2.0-only
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/common.h"
#include "base/decimal.h"
#include "base/text.h"
#include "render/table.h"
#include "support/trace_generator.h"

static const struct table_column columns[] = { { "name", 0 }, { "n", 0 }, { "x_us", 2 } };

static char *render(enum table_format format, void (*fill)(struct table *))
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	struct table *table = table_begin(out, format, columns, ARRAY_SIZE(columns));

	fill(table);
	assert_int_equal(table_end(table), 0);
	fclose(out);
	return text;
}

static void expect(enum table_format format, void (*fill)(struct table *), const char *expected)
{
	char *text = render(format, fill);

	assert_string_equal(text, expected);
	free(text);
}

static void fill_nothing(struct table *table)
{
}

static void fill_types(struct table *table)
{
	table_text(table, "größe");
	table_int(table, -12);
	table_real(table, 1.0 / 3);
	table_text(table, NULL);
	table_uint(table, 1000);
	table_real(table, NAN);
	table_bool(table, true);
	table_blank(table);
	table_blank(table);
}

static void each_format_spells_each_type(void **state)
{
	expect(TABLE_ALIGNED, fill_types,
	       "name      n  x_us\n"
	       "größe   -12  0.33\n"
	       "-      1000     -\n"
	       "yes\n");
	expect(TABLE_CSV, fill_types, "name,n,x_us\ngröße,-12,0.3333333333333333\n,1000,\n1,,\n");
	expect(TABLE_JSON, fill_types,
	       "[\n{\"name\": \"gr\\u00F6\\u00DFe\", \"n\": -12, \"x_us\": 0.3333333333333333},\n"
	       "{\"name\": null, \"n\": 1000, \"x_us\": null},\n"
	       "{\"name\": true, \"n\": null, \"x_us\": null}\n]\n");
	expect(TABLE_LATEX, fill_types,
	       "\\begin{tabular}{lrr}\n\\hline\n"
	       "name  &    n & x\\_us \\\\\n\\hline\n"
	       "größe &  -12 &  0.33 \\\\\n"
	       "--    & 1000 &    -- \\\\\n"
	       "yes   &      &       \\\\\n"
	       "\\hline\n\\end{tabular}\n");
}

static void no_rows_is_a_header(void **state)
{
	expect(TABLE_ALIGNED, fill_nothing, "name  n  x_us\n");
	expect(TABLE_CSV, fill_nothing, "name,n,x_us\n");
	expect(TABLE_JSON, fill_nothing, "[]\n");
}

static void names_stay_text(void **state)
{
	static const struct {
		enum table_format format;
		const char *name, *spelled;
	} cases[] = {
		{ TABLE_ALIGNED, "\033[2J\n\xc2\x9b\xff", "\\x1b[2J\\x0a\\xc2\\x9b\\xff" },
		{ TABLE_CSV, "=1+1", "\n'=1+1," },
		{ TABLE_CSV, "-2+3", "\n'-2+3," },
		{ TABLE_CSV, "-2.5", "\n-2.5," },
		{ TABLE_CSV, "@a,\"b\"", "\n\"'@a,\"\"b\"\"\"," },
		{ TABLE_CSV, "", "\n\"\"," },
		{ TABLE_JSON, "\"\\\033\xff", "\"\\\"\\\\\\u001B\\\\xff\"" },
		{ TABLE_LATEX, "[\\input{a}%", "{[}\\textbackslash{}input\\{a\\}\\%" },
		{ TABLE_HTML, "<script>", "&#60;script&#62;" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char text[512] = "";
		FILE *out = fmemopen(text, sizeof(text), "w");
		struct table *table = table_begin(out, cases[i].format, columns, 2);

		table_text(table, cases[i].name);
		table_uint(table, 1);
		table_end(table);
		fclose(out);
		if (!strstr(text, cases[i].spelled))
			fail_msg("no %s in %s", cases[i].spelled, text);
	}
}

static uint64_t random_bits(uint64_t *seed)
{
	uint64_t high = trace_random(seed, UINT32_MAX);

	return high << 32 | trace_random(seed, UINT32_MAX);
}

static void check_integer(uint64_t value)
{
	char ours[32], theirs[32];

	*decimal_put(ours, value) = '\0';
	snprintf(theirs, sizeof(theirs), "%" PRIu64, value);
	assert_string_equal(ours, theirs);
}

static void numbers_read_back_exactly(void **state)
{
	uint64_t seed = 1;

	check_integer(UINT64_MAX);
	for (int i = 0; i < DECIMAL_MAX_DIGITS; i++) {
		check_integer(decimal_powers[i] - 1);
		check_integer(decimal_powers[i]);
	}
	for (int i = 0; i < 20000; i++) {
		uint64_t bits = random_bits(&seed);
		double value = (double)(bits >> i % 64) / -1000;
		char text[DECIMAL_REAL_SIZE];

		check_integer(bits >> i % 64);
		if (i % 3 == 0)
			memcpy(&value, &bits, sizeof(value));
		if (!isfinite(value))
			continue;
		*decimal_put_real(text, value) = '\0';
		assert_true(strtod(text, NULL) == value);
	}
}

/* Every tenth of these lies at a tie, or a rounding error away from one. */
static void tenths_are_rounded_as_printf_does(void **state)
{
	char text[DECIMAL_REAL_SIZE], expected[DECIMAL_REAL_SIZE];

	for (int i = -1000; i < 100000; i++) {
		*decimal_put_tenths(text, i / 100.0) = '\0';
		snprintf(expected, sizeof(expected), "%.1f", i / 100.0);
		assert_string_equal(text, expected);
	}
}

static void any_bytes_become_what_jansson_takes_as_utf8(void **state)
{
	static const unsigned char edges[] = { 'a',  0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf,
					       0xc1, 0xc2, 0xe0, 0xed, 0xef, 0xf0, 0xf4, 0xf5 };

	for (unsigned int i = 0; i < 1 << 16; i++) {
		unsigned char bytes[] = { edges[i & 15], edges[i >> 4 & 15], edges[i >> 8 & 15],
					  edges[i >> 12] };
		char text[TEXT_ESCAPED_SIZE(4)];
		size_t length = text_valid(text, (char *)bytes, 4);
		json_t *before = json_stringn((char *)bytes, 4),
		       *after = json_stringn(text, length);

		assert_non_null(after);
		assert_int_equal(length == 4, before != NULL);
		json_decref(before);
		json_decref(after);
	}
}

#define MANY_ROWS 60000

/* Names and numbers grow long after the widths were first found. */
static void fill_many(struct table *table, bool use_memos)
{
	static char name[300];
	struct table_memo memos[sizeof(name)] = { 0 }, blank = { 0 };
	uint64_t seed = 2;

	memset(name, 'n', sizeof(name));
	for (uint64_t row = 0; row < MANY_ROWS; row++) {
		size_t length = 1 + trace_random(&seed, 1 + row * row / 12500000);

		if (!use_memos || !table_recall(table, &memos[length])) {
			table_bytes(table, name, length);
			if (use_memos)
				table_remember(table, &memos[length]);
		}
		table_uint(table, row * row * row);
		if (!use_memos || !table_recall(table, &blank)) {
			table_blank(table);
			if (use_memos)
				table_remember(table, &blank);
		}
	}
}

static void fill_many_plainly(struct table *table)
{
	fill_many(table, false);
}

static void fill_many_from_memos(struct table *table)
{
	fill_many(table, true);
}

static void memos_change_nothing(void **state)
{
	for (enum table_format format = TABLE_ALIGNED; format <= TABLE_LATEX; format++) {
		char *plain = render(format, fill_many_plainly);
		char *recalled = render(format, fill_many_from_memos);

		assert_int_equal(strcmp(plain, recalled), 0);
		free(plain);
		free(recalled);
	}
}

/* Every row has a run of nulls, of each length and at each place in turn. */
static void fill_with_nulls(struct table *table, bool at_once)
{
	for (size_t row = 0; row < MANY_ROWS; row++) {
		size_t first = row % 3, count = (row / 3 + 3) % (4 - first);

		for (size_t column = 0; column < 3; column++) {
			if (column == first && at_once)
				table_nulls(table, count);
			if (column < first || column >= first + count)
				table_uint(table, row);
			else if (!at_once)
				table_null(table);
		}
	}
}

static void fill_nulls_singly(struct table *table)
{
	fill_with_nulls(table, false);
}

static void fill_nulls_at_once(struct table *table)
{
	fill_with_nulls(table, true);
}

static void a_run_of_nulls_is_as_many_single_ones(void **state)
{
	for (enum table_format format = TABLE_ALIGNED; format <= TABLE_LATEX; format++) {
		char *singly = render(format, fill_nulls_singly);
		char *at_once = render(format, fill_nulls_at_once);

		assert_int_equal(strcmp(singly, at_once), 0);
		free(singly);
		free(at_once);
	}
}

static void a_long_table_is_whole(void **state)
{
	char *text = render(TABLE_JSON, fill_many_plainly);
	json_t *rows = json_loads(text, 0, NULL), *row;
	size_t index;

	assert_int_equal(json_array_size(rows), MANY_ROWS);
	json_array_foreach(rows, index, row)
		assert_int_equal(json_integer_value(json_object_get(row, "n")),
				 (uint64_t)index * index * index);
	json_decref(rows);
	free(text);
}

static void a_failed_write_shows_before_the_end(void **state)
{
	FILE *out = fopen("/dev/full", "we");
	struct table *table = table_begin(out, TABLE_ALIGNED, columns, ARRAY_SIZE(columns));

	fill_many_plainly(table);
	assert_int_equal(table_error(table), -ENOSPC);
	assert_int_equal(table_end(table), -ENOSPC);
	fclose(out);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_format_spells_each_type),
		cmocka_unit_test(no_rows_is_a_header),
		cmocka_unit_test(names_stay_text),
		cmocka_unit_test(numbers_read_back_exactly),
		cmocka_unit_test(tenths_are_rounded_as_printf_does),
		cmocka_unit_test(any_bytes_become_what_jansson_takes_as_utf8),
		cmocka_unit_test(memos_change_nothing),
		cmocka_unit_test(a_run_of_nulls_is_as_many_single_ones),
		cmocka_unit_test(a_long_table_is_whole),
		cmocka_unit_test(a_failed_write_shows_before_the_end),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
