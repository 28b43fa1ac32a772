// SPDX-License-Identifier: GPL-2.0-only
/* Traces are cut and joined at random places, and must be read as the pieces that they were. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/common.h"
#include "core/byte_order.h"
#include "input/reader.h"
#include "support/memory_file.h"
#include "support/sanitizer_model.h"
#include "support/trace_generator.h"

#define MAX_PIECES 5
#define MAX_RECORDS 60000
#define RECORD_SIZE sizeof(struct ft_record)

struct joined {
	unsigned char bytes[MAX_PIECES * (MAX_RECORDS + 1) * RECORD_SIZE];
	size_t size;
	struct ft_record records[MAX_PIECES * MAX_RECORDS];
	size_t count, visited;
	struct stream_part parts[MAX_PIECES];
	size_t part_count;
	uint64_t lost;
};

static struct joined joined;
static struct ft_record scratch[MAX_PIECES * MAX_RECORDS];

static void begin(void)
{
	joined.size = joined.count = joined.visited = joined.part_count = joined.lost = 0;
}

/* Appends @count records as a part, behind the first @stray bytes of the record at @cut. */
static void append(const struct ft_record *records, size_t count, const struct ft_record *cut,
		   size_t stray, bool foreign)
{
	static const struct sanitizer_settings settings;

	for (size_t i = 0; i <= count; i++) {
		struct ft_record record = i ? records[i - 1] : *cut;
		size_t size = i ? RECORD_SIZE : stray;

		if (foreign)
			ft_records_to_foreign(&record, &record, 1);
		memcpy(joined.bytes + joined.size, &record, size);
		joined.size += size;
	}
	joined.parts[joined.part_count++] =
		(struct stream_part){ joined.count, joined.size - count * RECORD_SIZE,
				      .stray_bytes = stray };
	memcpy(joined.records + joined.count, records, count * RECORD_SIZE);
	joined.count += count;
	memcpy(scratch, records, count * RECORD_SIZE);
	joined.lost += model_clean(&settings, scratch, count).lost;
}

static int compare_records(void *context, const void *records, size_t count)
{
	assert_true(joined.visited + count <= joined.count);
	assert_false(memcmp(records, joined.records + joined.visited, count * RECORD_SIZE));
	joined.visited += count;
	return 0;
}

static void check(void)
{
	static const struct stream_visitor visitor = { .visit = compare_records };
	static const struct sanitizer_settings settings;
	struct memory_file file = memory_file_of(joined.bytes, joined.size);
	struct sanitizer_counters expected = model_clean(&settings, joined.records, joined.count);
	struct stream_info *stream;
	struct input input;

	assert_int_equal(input_open(&input, file.path, &(struct input_options){ 0 }), 0);
	stream = input.manifest.streams;
	assert_int_equal(stream->parts.count, joined.part_count);
	for (size_t i = 0; i < joined.part_count; i++) {
		assert_int_equal(stream->parts.items[i].first, joined.parts[i].first);
		assert_int_equal(stream->parts.items[i].offset, joined.parts[i].offset);
		assert_int_equal(stream->parts.items[i].stray_bytes, joined.parts[i].stray_bytes);
	}
	assert_int_equal(stream_scan(&input, stream, VIEW_CLEAN, &visitor, NULL), 0);
	assert_int_equal(joined.visited, joined.count);
	expected.lost = joined.lost;
	assert_memory_equal(&stream->counters, &expected, sizeof(expected));
	input_close(&input);
	close(file.fd);
}

static size_t random_length(uint64_t *seed)
{
	return 12 + trace_random(seed, trace_random(seed, 4) ? 500 : MAX_RECORDS - 12);
}

static struct ft_record *generate(uint64_t *seed, size_t count, unsigned int first_cpu,
				  unsigned int cpus)
{
	struct trace_recipe recipe = trace_recipe_default(trace_random(seed, 1 << 30), count, cpus);

	recipe.first_cpu = first_cpu;
	recipe.locks = trace_random(seed, 2);
	recipe.holes = 3e-4;
	return trace_generate(&recipe);
}

static void a_trace_is_cut_and_appended_to(void **state)
{
	for (uint64_t round = 0; round < 150; round++) {
		uint64_t seed = round;
		size_t lengths[MAX_PIECES], count = 1 + trace_random(&seed, MAX_PIECES), total = 1;
		struct ft_record *trace, *next;

		for (size_t i = 0; i < count; i++)
			total += 1 + (lengths[i] = random_length(&seed));
		next = trace = generate(&seed, total, round % 3, round % 4 ? 1 : 4);
		begin();
		for (size_t i = 0; i < count; next += 1 + lengths[i++])
			append(next + 1, lengths[i], next,
			       i || round % 5 == 0 ? 1 + trace_random(&seed, RECORD_SIZE - 1) : 0,
			       round % 7 == 0);
		check();
		free(trace);
	}
}

/* Moves a trace so that it begins at about this number and time. */
static void move_to(struct ft_record *trace, size_t count, uint32_t seq, uint64_t time)
{
	uint32_t first_seq = trace->seq;

	for (size_t i = 0; i < count; i++) {
		trace[i].seq += seq - first_seq;
		if (trace[i].event < 200)
			trace[i].stamp =
				ft_make_stamp(ft_time(&trace[i]) + time, ft_pid(&trace[i]));
	}
}

static void cpus_and_runs_are_concatenated(void **state)
{
	for (uint64_t round = 0; round < 100; round++) {
		uint64_t seed = round;
		size_t count = 2 + trace_random(&seed, MAX_PIECES - 1);
		bool are_runs = round % 2;

		begin();
		for (size_t i = 0; i < count; i++) {
			size_t length = random_length(&seed);
			struct ft_record *trace = generate(&seed, length, are_runs ? 0 : i, 1);

			/* Each run is from an earlier time, but CPUs may come in any order. */
			move_to(trace, length, (trace_random(&seed, 400) * MAX_PIECES + i) << 21,
				(uint64_t)(are_runs ? count - i : trace_random(&seed, 9)) << 44);
			append(trace, length, trace, 0, round % 7 == 0);
			free(trace);
		}
		check();
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_trace_is_cut_and_appended_to),
		cmocka_unit_test(cpus_and_runs_are_concatenated),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
