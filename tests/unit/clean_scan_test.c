// SPDX-License-Identifier: GPL-2.0-only
/* Traces longer than any buffer, to each destination, beside the sanitizer alone. */
#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/common.h"
#include "base/files.h"
#include "clean/clean.h"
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
	bool was_shared;
	bool patched; /* cleaning in place kept the file, and did not replace it */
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

static void check_cleaning(struct check *check, struct cleaning cleaning)
{
	cleaning.raw = &check->file;
	cleaning.settings = settings;
	cleaning.cores = 3;
	assert_int_equal(clean_file(&cleaning), 0);
	assert_memory_equal(&cleaning.counters, &check->counters, sizeof(check->counters));
}

static void check_visitor(struct check *check, const struct stream_visitor *visitor)
{
	check->visited = 0;
	check_cleaning(
		check,
		(struct cleaning){ .to = CLEAN_TO_VISITOR, .visitor = visitor, .context = check });
	assert_false(check->differs);
	assert_int_equal(check->visited, RECORDS);
}

struct share_check {
	const struct ft_record *wanted;
	size_t next, end;
	bool differs;
};

/* This runs in threads that cmocka does not know. */
static int visit_share(void *context, const void *records, size_t count)
{
	struct share_check *share = context;

	share->differs |=
		memcmp(records, share->wanted + share->next, count * sizeof(*share->wanted)) != 0;
	share->next += count;
	return share->next > share->end ? SHARE_HAS_ENOUGH : 0;
}

/* Returns whether the trace could be shared. */
static bool check_shares(const struct check *check)
{
	static const size_t cuts[] = { 0, 5, 300001, 310000, RECORDS };
	struct shares shares = { .visit = visit_share, .count = ARRAY_SIZE(cuts) - 1 };
	struct cleaning cleaning = { &check->file, settings, .to = CLEAN_TO_SHARES,
				     .shares = &shares };
	struct share_check checks[ARRAY_SIZE(cuts)];
	int result;

	for (size_t i = 0; i < shares.count; i++) {
		checks[i] = (struct share_check){ check->wanted, cuts[i], cuts[i + 1], false };
		shares.items[i] = (struct share){ cuts[i], &checks[i] };
	}
	result = clean_file(&cleaning);
	if (result == SHARES_FAILED)
		return false;
	assert_int_equal(result, 0);
	assert_memory_equal(&cleaning.counters, &check->counters, sizeof(check->counters));
	for (size_t i = 0; i < shares.count; i++)
		assert_true(!checks[i].differs && checks[i].next >= checks[i].end);
	return true;
}

/* Removes the file at @path, and returns whether it was the raw file itself. */
static bool check_file(const struct check *check, const char *path)
{
	struct ft_record *records = malloc(BYTES + 1);
	int fd = open(path, O_RDONLY);
	struct stat raw, clean;

	assert_int_equal(read_fully(fd, records, BYTES + 1, 0), BYTES);
	if (check->file.foreign)
		ft_records_from_foreign(records, records, RECORDS);
	assert_true(memcmp(records, check->wanted, BYTES) == 0);
	assert_int_equal(fstat(check->file.fd, &raw), 0);
	assert_int_equal(fstat(fd, &clean), 0);
	free(records);
	close(fd);
	unlink(path);
	return same_file(&raw, &clean);
}

/* Frees @records. */
static struct check check_trace(struct ft_record *records, bool foreign)
{
	struct check check = {
		.file = { .foreign = foreign, .size = BYTES, .path = P_tmpdir "/preen-XXXXXX" },
		.wanted = records
	};
	char path[PATH_MAX + sizeof(".clean")];

	check.file.fd = mkstemp(check.file.path);
	snprintf(path, sizeof(path), "%s.clean", check.file.path);
	if (foreign)
		ft_records_to_foreign(records, records, RECORDS);
	assert_int_equal(write_fully(check.file.fd, records, BYTES, 0), 0);
	if (foreign)
		ft_records_from_foreign(records, records, RECORDS);
	check.counters = checked_clean(&settings, records, RECORDS, RECORDS);
	check_cleaning(&check, (struct cleaning){ .to = CLEAN_TO_NOWHERE });
	check_visitor(&check, &(struct stream_visitor){ visit, NULL });
	check_visitor(&check, &(struct stream_visitor){ visit, restart });
	check.was_shared = check_shares(&check);
	check_cleaning(&check, (struct cleaning){ .to = CLEAN_TO_FILE, .path = path });
	assert_false(check_file(&check, path));
	check_cleaning(&check, (struct cleaning){ .to = CLEAN_IN_PLACE });
	check.patched = check_file(&check, check.file.path);
	close(check.file.fd);
	free(records);
	return check;
}

static struct ft_record *generate(enum trace_shape shape, unsigned int cpus)
{
	struct trace_recipe recipe = trace_recipe_default(shape + cpus, RECORDS, cpus);

	recipe.shape = shape;
	return trace_generate(&recipe);
}

static void ordinary_traces_take_one_pass(void **state)
{
	struct check one = check_trace(generate(TRACE_ORDINARY, 1), false);
	struct check many = check_trace(generate(TRACE_ORDINARY, 16), true);

	assert_true(one.restarts == 0 && one.was_shared);
	assert_true(many.restarts == 0 && many.was_shared);
	assert_int_equal(check_trace(generate(TRACE_UNBOUNDED, 1), false).restarts, 0);
}

/* Every verdict is on two latencies, and some lie across the ends of shares. */
static void shares_count_each_mark_once(void **state)
{
	struct ft_record *records = calloc(RECORDS, sizeof(*records));
	struct check check;

	for (uint32_t i = 0; i < RECORDS; i++)
		records[i] = (struct ft_record){ .stamp = ft_make_stamp(i % 3 ? 5000 : 1000 + i, 0),
						 .seq = i,
						 .event = i % 3 ? FT_RELEASE_LATENCY : FT_SCHED };
	check = check_trace(records, false);
	assert_true(check.was_shared);
	assert_int_equal(check.counters.implausible, RECORDS / 3 * 2);
}

static void a_late_verdict_restarts_once(void **state)
{
	assert_int_equal(check_trace(generate(TRACE_SILENT_CPU, 1), false).restarts, 1);
	assert_int_equal(check_trace(generate(TRACE_LATE_BOUND, 1), false).restarts, 1);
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
	assert_int_equal(check_trace(records, false).restarts, 1);
}

/* Each part of the file, and each run-up to one, gets swapped records and wrong times. */
static void patches_come_from_every_core(void **state)
{
	struct ft_record *records = calloc(RECORDS, sizeof(*records));
	struct check check;

	for (uint32_t i = 0; i < RECORDS; i++) {
		uint32_t seq = i % 4096 / 2 == 5 ? i ^ 1 : i;

		records[i].seq = seq;
		records[i].cpu = seq % 2;
		records[i].event = FT_SCHED;
		records[i].stamp = ft_make_stamp(1000 + seq + (i % 4096 == 100 ? 50 : 0), 0);
	}
	check = check_trace(records, false);
	assert_true(check.patched);
	assert_int_equal(check.counters.reordered, RECORDS / 4096 + 1);
	assert_int_equal(check.counters.non_monotonic, RECORDS / 4096 + 1);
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
		cmocka_unit_test(shares_count_each_mark_once),
		cmocka_unit_test(a_late_verdict_restarts_once),
		cmocka_unit_test(late_verdicts_may_overlap),
		cmocka_unit_test(patches_come_from_every_core),
		cmocka_unit_test(a_join_is_exact_or_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
