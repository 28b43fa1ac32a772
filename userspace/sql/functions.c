// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include <preen/sched_record.h>

#include "sql/functions.h"
#include "analyze/stats/statistics.h"
#include "base/array.h"

/* SQLite keeps one of these, zeroed at first, for each group of rows. */
struct percentile {
	ARRAY_OF(double) values;
	double percent;
};

static bool is_number(sqlite3_value *value)
{
	int type = sqlite3_value_numeric_type(value);

	return type == SQLITE_INTEGER ||
	       (type == SQLITE_FLOAT && isfinite(sqlite3_value_double(value)));
}

/* Collects one value. median(X) comes here too, with one argument. */
static void percentile_step(sqlite3_context *context, int argc, sqlite3_value **argv)
{
	struct percentile *state = sqlite3_aggregate_context(context, sizeof(*state));
	double percent = argc < 2 ? 50 : is_number(argv[1]) ? sqlite3_value_double(argv[1]) : -1;

	if (!state) {
		sqlite3_result_error_nomem(context);
	} else if (percent < 0 || percent > 100 ||
		   (state->values.count && percent != state->percent)) {
		sqlite3_result_error(context, "percentile(X, P) needs one P from 0 to 100", -1);
	} else if (is_number(argv[0])) {
		state->percent = percent;
		if (array_add(&state->values, sqlite3_value_double(argv[0])))
			sqlite3_result_error_nomem(context);
	} else if (sqlite3_value_type(argv[0]) != SQLITE_NULL) {
		sqlite3_result_error(context, "percentile() and median() need finite numbers", -1);
	}
}

/*
 * Reorders @values so that nothing before values[rank] is larger, and nothing behind it smaller.
 * This is Hoare's quickselect. Random pivots keep it linear on sorted and periodic data too.
 */
static void select_rank(double *values, size_t count, size_t rank)
{
	for (size_t first = 0, last = count - 1; first < last;) {
		size_t low = first - 1, high = last + 1;
		const double pivot = values[first + (size_t)random() % (last - first)];

		for (;;) {
			double held;

			while (values[++low] < pivot)
				continue;
			while (values[--high] > pivot)
				continue;
			if (low >= high)
				break;
			held = values[low];
			values[low] = values[high];
			values[high] = held;
		}
		if (rank <= high)
			last = high;
		else
			first = high + 1;
	}
}

static void percentile_final(sqlite3_context *context)
{
	struct percentile *state = sqlite3_aggregate_context(context, 0);
	struct percentile_place place;
	double *values, above;

	if (!state || !state->values.count)
		return;
	values = state->values.items;
	place = percentile_place(state->values.count, state->percent);
	select_rank(values, state->values.count, place.rank);
	/* The next value in sorted order is the least of those behind the rank. */
	above = values[state->values.count - 1];
	for (size_t i = place.rank + 1; i < state->values.count; i++)
		above = values[i] < above ? values[i] : above;
	sqlite3_result_double(context, interpolate(values[place.rank], above, place.fraction));
	free(values);
}

/* `state MATCH flags` arrives as match(flags, state). */
static void match_state(sqlite3_context *context, int argc, sqlite3_value **argv)
{
	const char *flags = (const char *)sqlite3_value_text(argv[0]);
	const char *state = (const char *)sqlite3_value_text(argv[1]);

	/* The + marks a preemption in the kernel. Only older kernels have x, K, W and N. */
	if (flags && flags[strspn(flags, ST_STATE_LETTERS "+xKWN")])
		sqlite3_result_error(context, "MATCH takes state flags, such as 'D' or 'R+'", -1);
	else if (flags && state)
		sqlite3_result_int(context, !flags[strspn(flags, state)]);
}

int sql_add_functions(sqlite3 *db)
{
	const int traits = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
	int status = sqlite3_create_function(db, "match", 2, traits, NULL, match_state, NULL, NULL);

	for (int argc = 1; argc <= 2 && status == SQLITE_OK; argc++)
		status = sqlite3_create_function(db, argc == 1 ? "median" : "percentile", argc,
						 traits, NULL, NULL, percentile_step,
						 percentile_final);
	return status;
}
