// SPDX-License-Identifier: GPL-2.0-only
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/common.h"
#include "support/pairing_model.h"
#include "support/trace_generator.h"

#define MAX_RECORDS 20000

/* A real-time record of pid 7 on CPU 0, unless it says otherwise. */
struct step {
	uint8_t event;
	uint64_t time;
	uint8_t cpu;
	uint16_t pid;
	bool irq, best_effort, after_gap;
};

static struct event_table events;
static struct pairing_settings settings;
static struct ft_record records[MAX_RECORDS];
static struct sample samples[MAX_RECORDS];
static size_t sample_count;

static int set_up(void **state)
{
	event_table_init(&events);
	settings = (struct pairing_settings){ .max_tasks = 64 };
	return 0;
}

static int keep(void *context, const struct sample *batch, size_t count)
{
	for (size_t i = 0; i < count; i++)
		samples[sample_count++] = batch[i];
	return 0;
}

static void pair_in_chunks(const struct ft_record *trace, size_t count, size_t chunk)
{
	struct pairing *pairing = pairing_new(&events, &settings, keep, NULL);

	assert_int_equal(pairing_feed(pairing, trace, count / 2), 0);
	pairing_reset(pairing);
	sample_count = 0;
	for (size_t i = 0; i < count; i += chunk)
		assert_int_equal(pairing_feed(pairing, trace + i, MIN(chunk, count - i)), 0);
	assert_int_equal(pairing_finish(pairing), 0);
	pairing_free(pairing);
}

#define pair(...) pair_steps((const struct step[]){ __VA_ARGS__, { .event = 0 } })
#define AT(id, ...)                                \
	{                                          \
		.event = (id), .time = __VA_ARGS__ \
	}

static void pair_steps(const struct step *steps)
{
	uint32_t seq = UINT32_MAX - 1;
	size_t count = 0;

	for (; steps->event; steps++)
		records[count++] = (struct ft_record){
			.stamp = ft_make_stamp(steps->time, steps->pid ? steps->pid : 7),
			.seq = seq += 1 + steps->after_gap,
			.cpu = steps->cpu,
			.event = steps->event,
			.flags = ft_make_flags(steps->best_effort ? FT_TASK_BEST_EFFORT :
								    FT_TASK_REAL_TIME,
					       steps->irq),
		};
	pair_in_chunks(records, count, 1);
}

static const struct sample *sample_from(size_t first)
{
	for (size_t i = 0; i < sample_count; i++)
		if (samples[i].first == first)
			return &samples[i];
	fail_msg("record %zu gave no sample", first);
	return samples;
}

#define assert_verdict(first, expected) assert_int_equal(sample_from(first)->verdict, expected)
#define assert_kept(first, ticks)                                      \
	do {                                                           \
		assert_verdict(first, VERDICT_KEPT);                   \
		assert_int_equal(sample_from(first)->duration, ticks); \
	} while (0)

static void a_sample_says_where_it_came_from(void **state)
{
	pair(AT(111, 5), AT(104, 10, .cpu = 255, .pid = 65535), AT(104, 11),
	     AT(105, 25, .cpu = 255));
	assert_kept(1, 15);
	assert_int_equal(samples[0].event, FT_CXS);
	assert_int_equal(samples[0].time, 10);
	assert_int_equal(samples[0].end, 25);
	assert_int_equal(samples[0].cpu, 255);
	assert_int_equal(samples[0].pid, 65535);
	assert_int_equal(samples[0].last, 3);
	assert_verdict(2, VERDICT_INCOMPLETE);
}

static void each_reason_is_told_apart(void **state)
{
	pair(AT(100, 1), AT(100, 2), AT(101, 3, .irq = true), AT(100, 4),
	     AT(101, 5, .after_gap = true), AT(100, 6), AT(255, 7), AT(101, 8), AT(100, 9),
	     AT(101, 8), AT(100, 10, .best_effort = true), AT(101, 11, .best_effort = true),
	     AT(100, 12, .best_effort = true, .irq = true), AT(255, 1, .cpu = 1, .irq = true),
	     AT(101, 14));
	assert_verdict(0, VERDICT_INCOMPLETE);
	assert_verdict(1, VERDICT_INTERRUPTED);
	assert_verdict(3, VERDICT_GAP);
	assert_verdict(5, VERDICT_MARKED);
	assert_verdict(8, VERDICT_BACKWARDS);
	assert_verdict(10, VERDICT_NOT_RT);
	assert_kept(12, 2);
	assert_int_equal(sample_count, 7);
}

static void only_the_outer_sixteenths_make_a_wrap(void **state)
{
	pair(AT(100, 0xf0000000), AT(101, 0x0fffffff), AT(100, 0xefffffff), AT(101, 0),
	     AT(100, 0xffffffff), AT(101, 0x10000000), AT(30, FT_TIME_MASK), AT(31, 99));
	assert_kept(0, 0x1fffffff);
	assert_verdict(2, VERDICT_BACKWARDS);
	assert_verdict(4, VERDICT_BACKWARDS);
	assert_kept(6, 100);
}

static void a_lock_adds_up_its_stretches_across_cpus(void **state)
{
	pair(AT(30, 0), AT(38, 10), AT(100, 20), AT(101, 30), AT(104, 40),
	     AT(105, 900, .cpu = 1, .irq = true), AT(39, 1000, .cpu = 1),
	     AT(110, 1001, .pid = 8, .irq = true), AT(31, 1005, .cpu = 1));
	assert_kept(0, 15);
	pair(AT(40, 0), AT(100, 10), AT(101, 20), AT(102, 30), AT(103, 40), AT(100, 43),
	     AT(101, 50), AT(41, 52));
	assert_kept(0, 15);
	pair(AT(10, 0), AT(100, 10), AT(101, 20), AT(11, 30));
	assert_verdict(0, VERDICT_INCOMPLETE);
}

static void a_task_comes_back_in_the_end_of_anothers_switch(void **state)
{
	pair(AT(30, 1000), AT(100, 1100), AT(101, 1200), AT(104, 1300), AT(105, 1400, .pid = 8),
	     AT(104, 9300, .pid = 8), AT(105, 9400), AT(31, 9500), AT(110, 9600), AT(111, 9700));
	pair_in_chunks(records, 10, 10);
	assert_kept(0, 200);
	pair(AT(10, 1000), AT(104, 2000, .pid = 8), AT(105, 9000), AT(11, 9100), AT(110, 9600));
	pair_in_chunks(records, 5, 5);
	assert_verdict(0, VERDICT_INCOMPLETE);
}

static void the_table_says_what_is_a_pair(void **state)
{
	events.events[217] = (struct event){ .kind = EVENT_CPU_PAIR, .id = 217 };
	events.events[116] = (struct event){ .kind = EVENT_VALUE, .id = 116 };
	pair(AT(217, 10), AT(218, 13), AT(116, 99), AT(230, 5), AT(38, 20), AT(39, 30), AT(101, 40),
	     AT(255, 50));
	assert_kept(0, 3);
	assert_kept(2, 99);
	assert_int_equal(sample_count, 2);
}

static void a_start_beyond_the_limit_on_tasks_is_counted(void **state)
{
	settings.max_tasks = 2;
	pair(AT(30, 1, .pid = 2), AT(30, 2, .pid = 4), AT(30, 3, .pid = 6), AT(31, 5, .pid = 2),
	     AT(30, 6, .pid = 8), AT(31, 7, .pid = 6), AT(31, 8, .pid = 4), AT(31, 9, .pid = 8));
	assert_kept(0, 4);
	assert_kept(1, 6);
	assert_verdict(2, VERDICT_INCOMPLETE);
	assert_kept(4, 3);
}

static void assert_like_model(const struct ft_record *trace, size_t count, size_t seen[VERDICTS])
{
	const struct pairing_model model = { &events, settings, trace, count };
	static bool answered[MAX_RECORDS];
	struct sample expected;

	for (size_t i = 0; i < count; i++)
		answered[i] = !pairing_model_sample(&model, i, &expected);
	for (const struct sample *sample = samples; sample < samples + sample_count; sample++) {
		assert_false(answered[sample->first]);
		answered[sample->first] = pairing_model_sample(&model, sample->first, &expected);
		assert_int_equal(sample->verdict, expected.verdict);
		assert_int_equal(sample->event, expected.event);
		assert_int_equal(sample->cpu, expected.cpu);
		assert_int_equal(sample->pid, expected.pid);
		/* After a gap, pair_share() may stop before the record that would close a pair. */
		if (expected.verdict != VERDICT_GAP || !settings.first_index)
			assert_int_equal(sample->last, expected.last);
		if (expected.verdict == VERDICT_KEPT)
			assert_int_equal(sample->duration, expected.duration);
		seen[expected.verdict]++;
	}
	for (size_t i = 0; i < count; i++)
		assert_true(answered[i]);
}

static void fill_at_random(uint64_t *seed, size_t count)
{
	static const uint8_t ids[] = { 30,  31,	 30,  31, 38, 39,  100, 101, 100, 101, 102,
				       103, 104, 105, 10, 11, 190, 191, 208, 255, 77 };
	uint64_t mask = trace_random(seed, 2) ? UINT32_MAX : FT_TIME_MASK, time = mask - count;
	unsigned int cpus = 1 + trace_random(seed, 3), pids = 1 + trace_random(seed, 3);
	unsigned int kinds = trace_random(seed, 2) ? ARRAY_SIZE(ids) : 4 + trace_random(seed, 10);
	/* Pids share a bucket, or have one each. */
	unsigned int pid_step = trace_random(seed, 2) ? 64 : 1;
	uint32_t seq = UINT32_MAX - 20;

	for (size_t i = 0; i < count; i++) {
		time += trace_random(seed, 20) ? trace_random(seed, 5) : (uint64_t)-3;
		records[i] = (struct ft_record){
			.stamp = ft_make_stamp(time & mask, pid_step * trace_random(seed, pids)),
			.seq = seq += 1 + !trace_random(seed, 50),
			.cpu = 255 - trace_random(seed, cpus),
			.event = ids[trace_random(seed, kinds)],
			.flags = ft_make_flags(trace_random(seed, 3), !trace_random(seed, 12)),
		};
	}
}

static void choose_settings(uint64_t *seed)
{
	settings.all_tasks = trace_random(seed, 2);
	settings.keep_interrupted = !trace_random(seed, 4);
	settings.ties_in_order = trace_random(seed, 2);
}

static void random_records_pair_as_in_the_model(void **state)
{
	size_t seen[VERDICTS] = { 0 };

	for (uint64_t round = 0; round < 3000; round++) {
		uint64_t seed = round;
		size_t count = trace_random(&seed, 400);

		choose_settings(&seed);
		fill_at_random(&seed, count);
		pair_in_chunks(records, count, 1 + trace_random(&seed, 300));
		assert_like_model(records, count, seen);
	}
	for (int verdict = 0; verdict <= VERDICT_BACKWARDS; verdict++)
		assert_true(seen[verdict] > 1000);
}

static void generated_traces_pair_as_in_the_model(void **state)
{
	size_t seen[VERDICTS] = { 0 };

	settings.max_tasks = PAIRING_ALL_PIDS;
	for (uint64_t round = 0; round < 8; round++) {
		struct trace_recipe recipe =
			trace_recipe_default(round, MAX_RECORDS, round % 2 ? 16 : 1);
		struct ft_record *trace;
		uint64_t seed = round;

		recipe.locks = true;
		recipe.disorder /= 10;
		trace = trace_generate(&recipe);
		choose_settings(&seed);
		pair_in_chunks(trace, MAX_RECORDS, 4096);
		assert_like_model(trace, MAX_RECORDS, seen);
		free(trace);
	}
	assert_true(seen[VERDICT_KEPT] > MAX_RECORDS);
}

/* Pairs the records from @first on, and no further than those before @end need. */
static void pair_share(size_t first, size_t end, size_t count)
{
	size_t kept = sample_count, next = end;
	struct pairing *pairing;

	settings.first_index = first;
	pairing = pairing_new(&events, &settings, keep, NULL);
	assert_int_equal(pairing_feed(pairing, records + first, end - first), 0);
	while (next < count && pairing_is_undecided(pairing, end))
		assert_int_equal(pairing_feed(pairing, records + next++, 1), 0);
	assert_int_equal(pairing_finish(pairing), 0);
	for (size_t i = kept; i < sample_count; i++)
		if (samples[i].first < end)
			samples[kept++] = samples[i];
	sample_count = kept;
	pairing_free(pairing);
}

static void a_stream_can_be_paired_from_any_point(void **state)
{
	size_t seen[VERDICTS] = { 0 };

	for (uint64_t round = 0; round < 1000; round++) {
		uint64_t seed = round;
		size_t count = trace_random(&seed, 400), cut = trace_random(&seed, count + 1);

		choose_settings(&seed);
		fill_at_random(&seed, count);
		sample_count = 0;
		pair_share(0, cut, count);
		pair_share(cut, count, count);
		assert_like_model(records, count, seen);
	}
	assert_true(seen[VERDICT_KEPT] > 1000 && seen[VERDICT_GAP] > 1000);
}

static void counters_get_what_the_sink_does_not(void **state)
{
	static struct duration_counters counters[FT_EVENT_IDS];
	static uint64_t kept[FT_EVENT_IDS][3];
	const struct pairing_model model = { &events, settings, records, MAX_RECORDS };
	struct pairing *pairing = pairing_new(&events, &settings, keep, NULL);
	struct sample sample;
	uint64_t seed = 3;

	fill_at_random(&seed, MAX_RECORDS);
	for (size_t id = 0; id < FT_EVENT_IDS; id++)
		counters[id] = (struct duration_counters){ ARRAY_SIZE(kept[id]), kept[id], 0 };
	pairing_count_into(pairing, counters);
	sample_count = 0;
	assert_int_equal(pairing_feed(pairing, records, MAX_RECORDS), 0);
	assert_int_equal(pairing_finish(pairing), 0);
	pairing_free(pairing);
	assert_true(kept[FT_SCHED][2] && counters[FT_SCHED].not_rt);
	for (size_t i = 0; i < sample_count + MAX_RECORDS; i++) {
		int step = i < sample_count ? 1 : -1;

		if (i < sample_count)
			sample = samples[i];
		else if (!pairing_model_sample(&model, i - sample_count, &sample))
			continue;
		if (sample.verdict == VERDICT_NOT_RT)
			counters[sample.event].not_rt += step;
		else if (sample.verdict == VERDICT_KEPT && sample.duration < ARRAY_SIZE(*kept))
			kept[sample.event][sample.duration] += step;
	}
	for (size_t id = 0; id < FT_EVENT_IDS; id++)
		assert_int_equal(counters[id].not_rt | kept[id][0] | kept[id][1] | kept[id][2], 0);
}

#define TEST(name) cmocka_unit_test_setup(name, set_up)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_sample_says_where_it_came_from),
		TEST(each_reason_is_told_apart),
		TEST(only_the_outer_sixteenths_make_a_wrap),
		TEST(a_lock_adds_up_its_stretches_across_cpus),
		TEST(a_task_comes_back_in_the_end_of_anothers_switch),
		TEST(the_table_says_what_is_a_pair),
		TEST(a_start_beyond_the_limit_on_tasks_is_counted),
		TEST(random_records_pair_as_in_the_model),
		TEST(generated_traces_pair_as_in_the_model),
		TEST(a_stream_can_be_paired_from_any_point),
		TEST(counters_get_what_the_sink_does_not),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
