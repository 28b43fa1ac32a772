// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests the virtual tables on rows made for the purpose. An ordinary SQLite table with the same
 * rows gives the right answers, and the number of cells that a query reads measures its work.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/trace_generator.h"
#include "sql/functions.h"
#include "sql/virtual_table.h"
#include "base/common.h"

#include <cmocka.h>

#define MAX_ROWS 100000
#define NONE (-100) /* This time stands for NULL. */
#define PICK(array) ((array)[roll(ARRAY_SIZE(array))])

static struct row {
	int64_t ts, utid, cpu;
	const char *state;
	int64_t ts_end;
} test_rows[MAX_ROWS], point_rows[MAX_ROWS];
static size_t row_count, point_count, cells_read, loads;
static uint64_t seed;

static uint32_t roll(uint32_t limit)
{
	return trace_random(&seed, limit);
}

static int load_rows(struct sql_data *data, struct sql_rows *rows)
{
	loads++;
	rows->count = row_count;
	return 0;
}

#define TEST_ROW SQL_LET struct row *cell = (cells_read++, &test_rows[row])
/* clang-format off */
#define TEST_COLUMNS(X, T) \
	X(T, id, INTEGER, KEY, sql_integer((int64_t)row)) \
	X(T, ts, INTEGER, SORTED, sql_integer_if(cell->ts != NONE, cell->ts)) \
	X(T, ts_end, INTEGER, UNSORTED, sql_integer_if(cell->ts_end != NONE, cell->ts_end)) \
	X(T, utid, INTEGER, UNSORTED, sql_integer(cell->utid)) \
	X(T, cpu, INTEGER, UNSORTED, sql_integer_if(cell->cpu, cell->cpu)) \
	X(T, state, TEXT, UNSORTED, sql_text(cell->state)) \
	X(T, share, REAL, UNSORTED, sql_real((double)cell->utid / 2))
/* clang-format on */

SQL_TABLE(fast, TEST, .data_size = 1, .load = load_rows);

static int load_points(struct sql_data *data, struct sql_rows *rows)
{
	rows->count = point_count;
	return 0;
}

#define POINT_ROW SQL_LET struct row *cell = (cells_read++, &point_rows[row])
#define POINT_COLUMNS TEST_COLUMNS
SQL_TABLE(point, POINT, .data_size = 1, .load = load_points);

static void make_rows(size_t count, uint32_t threads)
{
	static const char *const states[] = { "R", "R+", "S", "s", "S ", "D", "5.0", NULL };
	int64_t time = -5;

	row_count = count;
	for (size_t i = 0; i < count; i++) {
		time += roll(3) ? 0 : 1 + roll(2);
		test_rows[i] = (struct row){ i < count / 50 ? NONE : time, roll(threads), roll(4),
					     PICK(states), NONE };
		if (roll(8))
			test_rows[i].ts_end = time - 1 + roll(roll(40) ? 4 : 200);
	}
	if (count > 3) {
		test_rows[count - 2].ts = INT64_MAX - 1;
		test_rows[count - 1].ts = test_rows[1].utid = INT64_MAX;
		test_rows[2].utid = INT64_MIN;
	}
}

static void execute(sqlite3 *db, const char *sql)
{
	if (sqlite3_exec(db, sql, NULL, NULL, NULL) != SQLITE_OK)
		fail_msg("%s: %s", sql, sqlite3_errmsg(db));
}

static sqlite3 *open_database(void)
{
	sqlite3 *db;

	assert_int_equal(sqlite3_open(":memory:", &db), SQLITE_OK);
	assert_int_equal(sql_add_functions(db), SQLITE_OK);
	assert_int_equal(sql_add_table(db, &sql_fast_table, NULL), SQLITE_OK);
	assert_int_equal(sql_add_table(db, &sql_point_table, NULL), SQLITE_OK);
	return db;
}

/* The same rows in an ordinary table of the same name, which SQLite can only scan. */
static sqlite3 *open_plain_database(void)
{
	sqlite3 *db;

	assert_int_equal(sqlite3_open(":memory:", &db), SQLITE_OK);
	assert_int_equal(sql_add_functions(db), SQLITE_OK);
	execute(db, "PRAGMA automatic_index = 0;"
		    "CREATE TABLE fast(id INTEGER, ts INTEGER, ts_end INTEGER, utid INTEGER,"
		    " cpu INTEGER, state TEXT, share REAL)");
	for (size_t i = 0; i < row_count; i++) {
		const struct row *row = &test_rows[i];
		char *sql = sqlite3_mprintf(
			"INSERT INTO fast VALUES (%d, nullif(%lld, %d), nullif(%lld, %d), %lld, nullif(%d, 0), %Q, %lld / 2.0)",
			(int)i, (long long)row->ts, NONE, (long long)row->ts_end, NONE,
			(long long)row->utid, (int)row->cpu, row->state, (long long)row->utid);

		execute(db, sql);
		sqlite3_free(sql);
	}
	return db;
}

static int append_row(void *context, int count, char **cells, char **names)
{
	for (int i = 0; i < count; i++)
		sqlite3_str_appendf(context, "%Q%c", cells[i], i + 1 < count ? ',' : '\n');
	return 0;
}

/* For the caller to sqlite3_free(). */
static char *answer(sqlite3 *db, const char *sql)
{
	sqlite3_str *text = sqlite3_str_new(db);

	sqlite3_str_appendall(text, "\n");
	if (sqlite3_exec(db, sql, append_row, text, NULL) != SQLITE_OK)
		fail_msg("%s: %s", sql, sqlite3_errmsg(db));
	return sqlite3_str_finish(text);
}

static void append_value(sqlite3_str *sql, bool joined)
{
	/* clang-format off */
	static const char *const odd[] = {
		"NULL", "2.5", "3.0", "-0.5", "'3'", "' 3 '", "'2.5'", "'3x'", "''", "x'33'", "x'53'",
		"1e30", "-1e30", "1e999", "9223372036854775807", "9223372036854775806",
		"9223372036854775807.0", "-9223372036854775808", "5", "5.0", "'5'", "'5.0'",
		"CAST('5' AS TEXT)", "CAST(5 AS INTEGER)", "CAST(5 AS REAL)", "'S'", "'s'", "'R'", "'R+'",
		"'S' COLLATE NOCASE", "'S' COLLATE RTRIM", "'S' || char(0)",
	};
	/* clang-format on */
	static const char *const others[] = { "o.i", "o.r", "o.t", "o.b", "o.n" };

	if (joined && roll(2))
		sqlite3_str_appendall(sql, PICK(others));
	else if (roll(2))
		sqlite3_str_appendall(sql, PICK(odd));
	else
		sqlite3_str_appendf(sql, "%d", (int)roll(roll(2) ? 8 : 160) - 2);
}

static void append_row_in(sqlite3_str *sql)
{
	static const char *const columns[] = { "id",	"ts",	 "utid",  "cpu",
					       "share", "state", "state", "state COLLATE NOCASE" };
	static const char *const lists[] = {
		"i", "r", "t", "b", "n", "t COLLATE NOCASE", "t COLLATE RTRIM"
	};
	static const char *const spellings[] = { " IN ", "in", " /* a\n*/ In", "-- a\n\tIN",
						 " NOT IN " };
	static const char *const named[] = { "pairs", "folded", "(VALUES (5, 's'), ('R', 2))",
					     "(SELECT 's' COLLATE NOCASE, 2)" };

	sqlite3_str_appendf(sql, "(%s, ", PICK(columns));
	sqlite3_str_appendf(sql, "%s)", roll(6) ? PICK(columns) : "2");
	sqlite3_str_appendall(sql, PICK(spellings));
	if (!roll(4)) {
		sqlite3_str_appendf(sql, " %s", PICK(named));
		return;
	}
	sqlite3_str_appendf(sql, "(SELECT x.%s, ", PICK(lists));
	sqlite3_str_appendf(sql, "y.%s FROM o x, o y)", PICK(lists));
}

static void append_constraint(sqlite3_str *sql, bool joined)
{
	static const char *const columns[] = { "ts",	"ts",	 "ts_end", "ts_end",
					       "id",	"utid",	 "utid",   "cpu",
					       "state", "state", "share",  "state COLLATE NOCASE" };
	static const char *const operators[] = { "=",  "=", "=",  "!=", "<",
						 "<=", ">", ">=", "IS", "IS NOT" };
	static const char *const tests[] = { "IS NULL",
					     "IS NOT NULL",
					     "IN ()",
					     "IN (SELECT i FROM o)",
					     "IN (SELECT t FROM o)",
					     "IN (SELECT n FROM o)",
					     "IN (SELECT t COLLATE NOCASE FROM o)",
					     "= (SELECT i FROM o)",
					     "IS (SELECT n FROM o)" };
	uint32_t form = roll(16);

	if (form == 0) {
		sqlite3_str_appendf(sql, "%s %s", PICK(columns), PICK(tests));
	} else if (form == 1) {
		sqlite3_str_appendf(sql, "state %sMATCH '%s'", roll(2) ? "NOT " : "",
				    roll(2) ? "R" : "+R");
	} else if (form == 2) {
		append_value(sql, joined);
		sqlite3_str_appendf(sql, " %s %s", PICK(operators), PICK(columns));
	} else if (form <= 6) {
		static const char *const shapes[][4] = { { "", " IN (", ", ", ")" },
							 { "", " BETWEEN ", " AND ", "" },
							 { "(", ", id) > (", ", ", ")" },
							 { "(", ", cpu) = (", ", ", ")" } };
		const char *const *shape = shapes[form - 3];

		sqlite3_str_appendf(sql, "%s%s%s", shape[0], PICK(columns), shape[1]);
		append_value(sql, joined);
		sqlite3_str_appendall(sql, shape[2]);
		append_value(sql, joined);
		sqlite3_str_appendall(sql, shape[3]);
	} else if (form <= 8) {
		append_row_in(sql);
	} else if (form == 9) {
		sqlite3_str_appendall(sql, "ts <= ");
		append_value(sql, joined);
		sqlite3_str_appendall(sql, " AND ts_end > ");
		append_value(sql, joined);
	} else {
		sqlite3_str_appendf(sql, "%s %s ", PICK(columns), PICK(operators));
		append_value(sql, joined);
	}
}

/* Every order is total, so that there is only one right answer. */
static char *random_query(void)
{
	static const char *const forms[][2] = {
		{ "id", "ORDER BY id" },
		{ "id", "ORDER BY ts, id" },
		{ "id", "ORDER BY ts DESC, id DESC LIMIT 7" },
		{ "id", "ORDER BY ts DESC, id LIMIT 5 OFFSET 3" },
		{ "id", "ORDER BY ts NULLS LAST, id" },
		{ "id", "ORDER BY cpu, id LIMIT 90 OFFSET 1" },
		{ "id", "ORDER BY state DESC, ts DESC, id DESC" },
		{ "id", "ORDER BY state COLLATE NOCASE, id" },
		{ "id", "ORDER BY ts, cpu, id" },
		{ "ts", "ORDER BY ts LIMIT 9 OFFSET 2" },
		{ "DISTINCT cpu", "ORDER BY cpu" },
		{ "cpu, count(*), sum(id)", "GROUP BY cpu ORDER BY cpu DESC" },
		{ "state, min(id), median(id)", "GROUP BY state ORDER BY state" },
		{ "DISTINCT state, cpu", "ORDER BY 1, 2" },
		{ "id, count(*) OVER (PARTITION BY cpu ORDER BY ts)", "ORDER BY 1, 2" },
		{ "max(ts)", "" },
		{ "count(*), sum(id)", "" },
	};
	static const char *const sources[] = {
		"fast",
		"fast",
		"fast",
		"whole",
		"common",
		"(SELECT * FROM fast WHERE ts_end > 3)",
		"/* ) in */ in_view",
	};
	/* The last two need SQLite 3.39. */
	static const char *const joins[] = { "JOIN", "CROSS JOIN", "LEFT JOIN", "RIGHT JOIN",
					     "FULL JOIN" };
	const size_t join_count =
		ARRAY_SIZE(joins) - (sqlite3_libversion_number() < 3039000 ? 2 : 0);
	const uint32_t form = roll(ARRAY_SIZE(forms));
	const bool joined = roll(2);
	sqlite3_str *sql = sqlite3_str_new(NULL);

	sqlite3_str_appendf(sql, "WITH common AS (SELECT * FROM fast) SELECT %s FROM ",
			    forms[form][0]);
	if (joined) {
		sqlite3_str_appendall(sql, roll(4) ? "o " : "own AS o ");
		sqlite3_str_appendall(sql, joins[roll(join_count)]);
	}
	sqlite3_str_appendf(sql, " %s %s 1", PICK(sources), joined ? "ON" : "WHERE");
	for (uint32_t i = 0, count = roll(4); i < count; i++) {
		sqlite3_str_appendall(sql, !i || roll(6) ? " AND " : " OR ");
		append_constraint(sql, joined);
	}
	sqlite3_str_appendf(sql, " %s", forms[form][1]);
	return sqlite3_str_finish(sql);
}

/* Returns whether there were rows. */
static bool check_query(sqlite3 *db, sqlite3 *plain, const char *sql)
{
	char *got = answer(db, sql), *expected = answer(plain, sql);
	bool has_rows = got[1];

	if (strcmp(got, expected) != 0)
		fail_msg("%s\ngave%.300s\nnot%.300s", sql, got, expected);
	sqlite3_free(got);
	sqlite3_free(expected);
	return has_rows;
}

/* SQL_TEST_ROUNDS asks for a longer run. */
static void every_query_gives_the_rows_of_a_plain_table(void **state)
{
	static const size_t sizes[] = { 0, 1, 2, 40, 257, 400, 400, 400 };
	static const char schema[] =
		"CREATE TABLE o(i INTEGER, r REAL, t TEXT, b, n TEXT COLLATE NOCASE);"
		"INSERT INTO o VALUES (5, 5, 5, 5, 's'), (2, 2.5, 'S', '5', 'R'),"
		" (NULL, NULL, NULL, NULL, NULL), ('S', 1e30, '3', x'53', '5');"
		"CREATE TABLE pairs(a INTEGER, b INTEGER, PRIMARY KEY (a, b));"
		"INSERT INTO pairs VALUES (5, 2), (2, 5), (1, 1), (5, 5);"
		"CREATE VIEW folded AS SELECT t COLLATE NOCASE, i FROM o;"
		"CREATE VIEW whole AS SELECT * FROM fast;"
		"CREATE VIEW in_view AS SELECT * FROM fast"
		" WHERE (state, cpu) IN (SELECT 's' COLLATE NOCASE, i FROM o);"
		"CREATE VIEW own AS SELECT ts i, share r, state t, ts_end b, state COLLATE NOCASE n"
		" FROM fast WHERE id IN (0, 30, 31, 200)";
	const char *asked = getenv("SQL_TEST_ROUNDS");
	const size_t rounds = asked ? strtoul(asked, NULL, 10) : 16;
	size_t queries = 0, answered = 0;

	for (size_t round = 0; round < rounds; round++) {
		sqlite3 *db, *plain;

		seed = round;
		make_rows(sizes[round % ARRAY_SIZE(sizes)], 7);
		db = open_database();
		plain = open_plain_database();
		execute(db, schema);
		execute(plain, schema);
		for (int i = 0; i < 500; i++, queries++) {
			char *sql = random_query();

			answered += check_query(db, plain, sql);
			sqlite3_free(sql);
		}
		assert_int_equal(sqlite3_close(db), SQLITE_OK);
		assert_int_equal(sqlite3_close(plain), SQLITE_OK);
	}
	assert_true(answered > queries / 3);
}

/* The inner searches build an index and extremes while the outer one is under way without them. */
static void a_search_survives_what_others_build(void **state)
{
	sqlite3 *db, *plain;

	seed = 3;
	make_rows(1000, 3);
	db = open_database();
	plain = open_plain_database();
	assert_true(check_query(
		db, plain,
		"SELECT count(*), sum(a.id), sum(b.id) FROM fast a CROSS JOIN fast b"
		" WHERE a.cpu = 1 AND a.ts_end > 300 AND b.cpu = 2 AND b.ts_end > a.ts"));
	sqlite3_close(db);
	sqlite3_close(plain);
}

static size_t cost_of(sqlite3 *db, const char *sql)
{
	cells_read = 0;
	execute(db, sql);
	return cells_read;
}

static void windows_and_threads_read_under_a_hundredth_of_a_scan(void **state)
{
	sqlite3 *db = open_database();

	seed = 1;
	make_rows(MAX_ROWS, 1000);
	assert_true(cost_of(db, "SELECT sum(share) FROM fast") >= MAX_ROWS);
	assert_in_range(cost_of(db, "SELECT sum(share) FROM fast WHERE ts BETWEEN 9000 AND 9020"),
			20, MAX_ROWS / 100);
	assert_in_range(cost_of(db, "SELECT * FROM fast ORDER BY ts DESC LIMIT 3"), 3, 30);
	execute(db, "SELECT sum(share) FROM fast WHERE utid IN (1, 2)");
	assert_in_range(cost_of(db, "SELECT sum(share) FROM fast WHERE utid = 3"), 100,
			MAX_ROWS / 100);
	sqlite3_close(db);
}

static bool plan_sorts(sqlite3 *db, const char *sql)
{
	char *explain = sqlite3_mprintf("EXPLAIN QUERY PLAN %s", sql), *plan = answer(db, explain);
	bool sorts = strstr(plan, "TEMP B-TREE");

	sqlite3_free(explain);
	sqlite3_free(plan);
	return sorts;
}

static void a_matching_order_needs_no_sorting(void **state)
{
	sqlite3 *db = open_database();

	seed = 1;
	make_rows(MAX_ROWS, 100);
	assert_false(plan_sorts(db, "SELECT * FROM fast ORDER BY ts"));
	assert_false(
		plan_sorts(db, "SELECT * FROM fast WHERE utid = 4 AND ts < 9 ORDER BY ts DESC"));
	assert_false(plan_sorts(db, "SELECT state, count(*) FROM fast GROUP BY state"));
	assert_true(plan_sorts(db, "SELECT * FROM fast ORDER BY ts, id DESC"));
	assert_true(plan_sorts(db, "SELECT * FROM fast ORDER BY share"));
	sqlite3_close(db);
}

static void a_join_looks_rows_up(void **state)
{
	sqlite3 *db = open_database();

	seed = 1;
	make_rows(MAX_ROWS / 10, 5000);
	assert_in_range(cost_of(db, "SELECT count(*) FROM fast a JOIN fast b USING (utid, cpu)"), 1,
			50 * row_count);
	assert_in_range(
		cost_of(db, "SELECT count(*) FROM fast a JOIN fast b USING (utid) WHERE b.id = 7"),
		1, 3 * row_count);
	assert_in_range(cost_of(db, "SELECT count(*) FROM fast a LEFT JOIN fast b"
				    " ON b.state IS 'x' || a.id"),
			1, 50 * row_count);
	sqlite3_close(db);
}

enum slice_shape {
	BACK_TO_BACK,
	FIRST_IS_LONG,
	SOME_WITHOUT_TIMES,
	RUNS_OVERLAP,
	SLICE_SHAPES
};

/*
 * Slices begin every 10 ns on 4 CPUs in turn. Each point lies inside one of them, on its CPU.
 * Returns how many pairs there are of a point and a slice of its CPU that contains it.
 */
static size_t make_slices(size_t slices, size_t points, enum slice_shape shape)
{
	const size_t unstarted = shape == SOME_WITHOUT_TIMES ? slices / 4 : 0;
	const size_t runs = shape == RUNS_OVERLAP ? 3 : 1;
	size_t pairs = 0;

	row_count = slices;
	point_count = points;
	for (size_t i = 0; i < slices; i++) {
		const int64_t ts = 10 * (int64_t)i, cpu = 1 + (int64_t)i % 4;

		test_rows[i] = (struct row){ ts, cpu, cpu, "R", ts + 40 * (int64_t)runs };
		if (i < unstarted)
			test_rows[i].ts = NONE;
		if (unstarted && i % 3 == 0)
			test_rows[i].ts_end = NONE;
		if (shape == FIRST_IS_LONG && i < 4)
			test_rows[i].ts_end = INT64_MAX;
	}
	for (size_t i = 0; i < points; i++) {
		const size_t home = (size_t)((uint64_t)i * slices / points);

		point_rows[i] = test_rows[home];
		point_rows[i].ts = 10 * (int64_t)home + 5;
		if (shape == SOME_WITHOUT_TIMES)
			pairs += home >= unstarted && home % 3;
		else
			pairs += MIN(shape == FIRST_IS_LONG ? 2 : runs, home / 4 + 1);
	}
	return pairs;
}

static void check_containment(const char *join, size_t slices, size_t points,
			      enum slice_shape shape)
{
	const size_t pairs = make_slices(slices, points, shape);
	char *sql = sqlite3_mprintf("SELECT count(a.id + s.id) FROM %s", join), *got, expected[32];
	sqlite3 *db = open_database();

	cells_read = 0;
	got = answer(db, sql);
	snprintf(expected, sizeof(expected), "\n'%zu'\n", pairs);
	assert_string_equal(got, expected);
	/* A quadratic join of the larger tables reads at least 450 cells for each row. */
	if (cells_read > 130 * (slices + points))
		fail_msg("%s\nread %zu cells for %zu slices of shape %d and %zu points", sql,
			 cells_read, slices, shape, points);
	sqlite3_free(got);
	sqlite3_free(sql);
	sqlite3_close(db);
}

static void finding_the_slice_around_each_point_is_near_linear(void **state)
{
	static const char *const joins[] = {
		"point a JOIN fast s ON s.cpu = a.cpu AND s.ts <= a.ts AND s.ts_end > a.ts",
		"fast s JOIN point a ON s.cpu = a.cpu AND s.ts <= a.ts AND s.ts_end > a.ts",
		"point a LEFT JOIN fast s ON s.cpu = a.cpu AND s.ts <= a.ts AND s.ts_end > a.ts",
		"fast s LEFT JOIN point a ON s.cpu = a.cpu AND s.ts <= a.ts AND s.ts_end > a.ts",
		"point a JOIN fast s ON s.cpu = a.cpu AND a.ts BETWEEN s.ts AND s.ts_end",
		"point a LEFT JOIN fast s ON s.utid = a.utid AND a.ts BETWEEN s.ts AND s.ts_end",
		"point a LEFT JOIN fast s ON +s.cpu = +a.cpu AND s.ts <= a.ts AND s.ts_end > a.ts",
		/* SQLite offers no sum to the slices, so it must choose them as the outer loop. */
		"point a JOIN fast s ON s.cpu = a.cpu AND s.ts <= a.ts AND s.ts_end + 0 > a.ts",
		"fast s JOIN point a ON s.cpu = a.cpu AND s.ts <= a.ts AND s.ts_end + 0 > a.ts",
	};

	for (size_t i = 0; i < ARRAY_SIZE(joins); i++) {
		for (enum slice_shape shape = 0; shape < SLICE_SHAPES; shape++) {
			for (size_t size = 1000; size <= 10000; size *= 10) {
				check_containment(joins[i], size * 2, size / 2, shape);
				check_containment(joins[i], size / 2, size * 2, shape);
			}
		}
	}
}

static void a_table_is_loaded_once_and_only_if_named(void **state)
{
	sqlite3 *db;

	loads = 0;
	make_rows(10, 3);
	db = open_database();
	execute(db, "SELECT * FROM sqlite_master; PRAGMA table_info(fast)");
	assert_int_equal(loads, 0);
	execute(db, "SELECT * FROM fast; VACUUM; SELECT * FROM fast WHERE ts > 0");
	assert_int_equal(loads, 1);
	assert_int_equal(sqlite3_exec(db, "DELETE FROM fast", NULL, NULL, NULL), SQLITE_ERROR);
	sqlite3_close(db);
}

static void percentiles_are_those_of_the_sorted_values(void **state)
{
	sqlite3 *db = open_database();

	seed = 2;
	make_rows(301, 40);
	for (int count = 1; count <= 201; count += 1 + count / 4) {
		for (int rank = 0; rank < count; rank++) {
			char *sql = sqlite3_mprintf(
				"WITH v AS (SELECT share FROM fast LIMIT %d OFFSET 9) SELECT abs(percentile(share, %d * 100.0 / max(%d, 1)) - (SELECT share FROM v ORDER BY 1 LIMIT 1 OFFSET %d)) < 1e-9 FROM v",
				count, rank, count - 1, rank);
			char *got = answer(db, sql);

			assert_string_equal(got, "\n'1'\n");
			sqlite3_free(got);
			sqlite3_free(sql);
		}
	}
	sqlite3_close(db);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_query_gives_the_rows_of_a_plain_table),
		cmocka_unit_test(a_search_survives_what_others_build),
		cmocka_unit_test(finding_the_slice_around_each_point_is_near_linear),
		cmocka_unit_test(windows_and_threads_read_under_a_hundredth_of_a_scan),
		cmocka_unit_test(a_matching_order_needs_no_sorting),
		cmocka_unit_test(a_join_looks_rows_up),
		cmocka_unit_test(a_table_is_loaded_once_and_only_if_named),
		cmocka_unit_test(percentiles_are_those_of_the_sorted_values),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
