// SPDX-License-Identifier: GPL-2.0-only
/* Traces longer than any buffer, through the scan and the survey, beside the sanitizer alone. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/common.h"
#include "base/files.h"
#include "clean/clean_scan.h"
#include "clean/clean_survey.h"
#include "core/byte_order.h"
#include "support/hostile_trace.h"
#include "support/sanitizer_model.h"
#include "support/trace_generator.h"

#define RECORDS 800000
#define BYTES (RECORDS * sizeof(struct ft_record))

static const struct sanitizer_settings settings = { .cycles_per_ns = TRACE_CYCLES_PER_NS };

struct check {
	struct record_file file;
	struct ft_record *wanted;
	struct sanitizer_counters counters;
	size_t visited;
	bool differs;
	int restarts;
};

static int visit(void *context, const void *records, size_t count)
{
	struct check *check = context;

	assert_true(count && check->visited + count <= RECORDS);
	check->differs |= memcmp(records, check->wanted + check->visited,
				 count * sizeof(*check->wanted)) != 0;
	check->visited += count;
	return 0;
}

static void restart(void *context)
{
	struct check *check = context;

	check->visited = 0;
	check->differs = false;
	check->restarts++;
}

static void check_scan(struct check *check, const struct stream_visitor *visitor)
{
	struct sanitizer_counters counters;

	check->visited = 0;
	assert_int_equal(clean_scan(&check->file, &settings, visitor, check, &counters), 0);
	assert_false(check->differs);
	assert_int_equal(check->visited, RECORDS);
	assert_memory_equal(&counters, &check->counters, sizeof(counters));
}

/* Replaying the log on the raw records must give the clean ones. */
static void check_survey(const struct check *check, size_t cores)
{
	struct edit_log log = { .limit = 2 * (size_t)RECORDS };
	struct ft_record *records = malloc(BYTES);
	struct sanitizer_counters counters;

	assert_int_equal(clean_survey(&check->file, &settings, cores, &log, &counters), 0);
	assert_memory_equal(&counters, &check->counters, sizeof(counters));
	assert_int_equal(record_file_read_bytes(&check->file, 0, records, BYTES), 0);
	if (check->file.foreign)
		ft_records_from_foreign(records, records, RECORDS);
	for (const struct sanitizer_decision *edit = log.list; edit < log.list + log.count;
	     edit++) {
		struct ft_record *here = &records[edit->index];

		if (edit->kind == DECISION_MOVE) {
			struct ft_record moving = records[edit->order.from];

			memmove(here + 1, here, (edit->order.from - edit->index) * sizeof(*here));
			*here = moving;
		} else if (edit->kind == DECISION_IMPLAUSIBLE) {
			latency_verdict_apply(&edit->implausible, 0, records, RECORDS);
		} else {
			here->event = FT_MARKED;
		}
	}
	assert_true(memcmp(records, check->wanted, BYTES) == 0);
	free(log.list);
	free(records);
}

/* Frees @records, and returns how often a visitor was restarted. */
static int check_trace(struct ft_record *records, bool foreign)
{
	struct check check = {
		.file = { .fd = memfd_create("trace", 0), .foreign = foreign, .size = BYTES },
		.wanted = records
	};

	if (foreign)
		ft_records_to_foreign(records, records, RECORDS);
	assert_int_equal(write_fully(check.file.fd, records, BYTES, 0), 0);
	if (foreign)
		ft_records_from_foreign(records, records, RECORDS);
	check.counters = checked_clean(&settings, records, RECORDS, RECORDS);
	check_scan(&check, &(struct stream_visitor){ visit, NULL });
	check_scan(&check, &(struct stream_visitor){ visit, restart });
	check_survey(&check, 3);
	close(check.file.fd);
	free(records);
	return check.restarts;
}

static struct ft_record *generate(enum trace_shape shape, unsigned int cpus)
{
	struct trace_recipe recipe = trace_recipe_default(shape + cpus, RECORDS, cpus);

	recipe.shape = shape;
	return trace_generate(&recipe);
}

static void ordinary_traces_take_one_pass(void **state)
{
	assert_int_equal(check_trace(generate(TRACE_ORDINARY, 1), false), 0);
	assert_int_equal(check_trace(generate(TRACE_ORDINARY, 16), true), 0);
	assert_int_equal(check_trace(generate(TRACE_UNBOUNDED, 1), false), 0);
}

static void a_late_verdict_restarts_once(void **state)
{
	assert_int_equal(check_trace(generate(TRACE_SILENT_CPU, 1), false), 1);
	assert_int_equal(check_trace(generate(TRACE_LATE_BOUND, 1), false), 1);
}

/* Twenty CPUs that speak rarely, so that many late verdicts of both rules overlap. */
static void late_verdicts_may_overlap(void **state)
{
	static const uint8_t events[] = { FT_SCHED, FT_RELEASE_LATENCY, FT_RELEASE_LATENCY,
					  FT_RELEASE_LATENCY };
	struct trace_recipe recipe = { .records = RECORDS, .cpus = 1 };
	struct ft_record *records = trace_generate(&recipe);
	uint64_t random = 5;

	for (size_t i = 0; i < RECORDS; i += 1 + trace_random(&random, 3000)) {
		records[i].cpu = 1 + trace_random(&random, 20);
		records[i].event = events[trace_random(&random, ARRAY_SIZE(events))];
		records[i].stamp = ft_make_stamp(i + trace_random(&random, 400000), 0);
	}
	assert_int_equal(check_trace(records, false), 1);
}

static int ignore_records(void *context, const struct ft_record *records, size_t count)
{
	return 0;
}

static int ignore_mark(void *context, uint64_t index)
{
	return 0;
}

static int ignore_latencies(void *context, const struct latency_verdict *verdict)
{
	return 0;
}

static struct sanitizer *fed(struct sanitizer_settings with, const struct ft_record *records,
			     size_t first, size_t end)
{
	static const struct sanitizer_output output = { ignore_records, ignore_mark, NULL,
							ignore_latencies };
	struct sanitizer *sanitizer;

	with.first_index = first;
	sanitizer = sanitizer_new(&with, &output, NULL);
	assert_int_equal(sanitizer_feed(sanitizer, records + first, end - first), 0);
	return sanitizer;
}

/* The cuts fall anywhere, and the run-up is often too short. */
static bool check_join(uint64_t seed)
{
	static struct ft_record records[HOSTILE_RECORDS];
	struct sanitizer_settings with = { 0 };
	size_t count = hostile_trace(seed, records, &with.cycles_per_ns);
	size_t end = trace_random(&seed, count + 1), cut = trace_random(&seed, end + 1);
	struct sanitizer *all[4] = { fed(with, records, 0, count), fed(with, records, 0, cut),
				     fed(with, records, trace_random(&seed, cut), cut) };
	struct sanitizer_counters counters[2];
	bool joined;

	all[3] = sanitizer_snapshot(all[2]);
	sanitizer_feed(all[2], records + cut, end - cut);
	joined = cut && sanitizer_join(all[1], all[3], all[2]);
	sanitizer_feed(all[1], records + (joined ? end : cut), count - (joined ? end : cut));
	for (size_t i = 0; i < 2; i++) {
		sanitizer_finish(all[i]);
		counters[i] = sanitizer_counters(all[i]);
	}
	assert_memory_equal(&counters[0], &counters[1], sizeof(*counters));
	for (size_t i = 0; i < ARRAY_SIZE(all); i++)
		sanitizer_free(all[i]);
	return joined;
}

static void a_join_is_exact_or_refused(void **state)
{
	unsigned int joined = 0;

	for (uint64_t seed = 0; seed < 4000; seed++)
		joined += check_join(seed);
	assert_in_range(joined, 400, 3600);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ordinary_traces_take_one_pass),
		cmocka_unit_test(a_late_verdict_restarts_once),
		cmocka_unit_test(late_verdicts_may_overlap),
		cmocka_unit_test(a_join_is_exact_or_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
