// SPDX-License-Identifier: GPL-2.0-only
/* The schedule records of a stock kernel. */
#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>

#include "base/common.h"
#include "support/fake_kernel.h"

#define LARGEST_PID ((1 << ST_PID_BITS) - 1)

static struct task_struct idle, first, twin;
static struct st_record records[64];

#define expect_types(cpu, ...) check_types(cpu, (const uint8_t[]){ __VA_ARGS__, 0 })

static void check_types(int cpu, const uint8_t *types)
{
	size_t count = fake_kernel_read(cpu, STREAM_SCHED, records, sizeof(records));

	assert_int_equal(count, strlen((const char *)types));
	for (size_t i = 0; types[i]; i++) {
		assert_int_equal(records[i].type, types[i]);
		assert_int_equal(records[i].cpu, cpu);
		if (types[i] == ST_NAME)
			assert_true(st_names(&records[i], &records[i + 1]));
	}
}

/* The two tasks differ only in the pid's high bits. */
static int boot(void **state)
{
	first = (struct task_struct){ .pid = 65535, .tgid = 3, .prio = 139, .comm = "first" };
	twin = (struct task_struct){
		.pid = LARGEST_PID, .tgid = LARGEST_PID - 1, .prio = -1, .comm = "fifteen-letters"
	};
	fake_kernel_boot(8, &idle);
	return 0;
}

static int halt(void **state)
{
	fake_kernel_free();
	return 0;
}

static void tasks_with_the_same_low_bits_stay_apart(void **state)
{
	probe_on_switch(true, &first, &twin, 0);
	expect_types(0, ST_NAME, ST_SWITCH_AWAY, ST_NAME, ST_SWITCH_TO);
	assert_string_equal(records[0].name, "first");
	assert_int_equal(st_pid(&records[1]), 65535);
	assert_int_equal(st_tgid(&records[1]), 3);
	assert_int_equal(st_priority(&records[1]), 139);
	assert_string_equal(records[2].name, "fifteen-letters");
	assert_int_equal(st_pid(&records[3]), LARGEST_PID);
	assert_int_equal(st_tgid(&records[3]), LARGEST_PID - 1);
	assert_int_equal(st_priority(&records[3]), -1);
}

static void end_states_are_the_kernel_s(void **state)
{
	static const struct {
		unsigned int preempted, argument, state, exit_state, flags, blocks;
	} cases[] = {
		{ false, 0, 0, 0, 0, false },
		{ true, 1, 1, 0, 0x100, false },
		{ false, 1, 0, 0, 0, false }, /* a signal came */
		{ false, 1, 0x200, 0, 1, true }, /* being woken already */
		{ false, 0x2001, 0x2001, 0, 1, true }, /* freezable */
		{ false, 0x102, 0x102, 0, 2, true }, /* killable */
		{ false, 0x104, 0x104, 0, 4, true },
		{ false, 8, 8, 0, 8, true },
		{ false, 0x80, 0x80, 0x10, 0x10, false },
		{ false, 0x80, 0x80, 0x20, 0x20, false },
		{ false, 0x40, 0x40, 0, 0x40, true },
		{ false, 0x402, 0x402, 0, 0x80, true },
		{ false, 0x1000, 0x1000, 0, 2, true }, /* a sleeping spinlock */
	};

	probe_on_switch(false, &idle, &first, 0);
	expect_types(0, ST_NAME, ST_SWITCH_TO);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		first.__state = cases[i].state;
		first.exit_state = (int)cases[i].exit_state;
		probe_on_switch(cases[i].preempted, &first, &idle, cases[i].argument);
		if (cases[i].blocks)
			expect_types(0, ST_BLOCK, ST_SWITCH_AWAY);
		else
			expect_types(0, ST_SWITCH_AWAY);
		/* As prev_state in the kernel's sched_switch event. */
		assert_int_equal(1U << st_state(&records[cases[i].blocks]) >> 1, cases[i].flags);
	}
}

static void a_name_is_told_when_it_changes_and_after_a_while(void **state)
{
	first.cpu = 2;
	probe_on_wakeup(&first);
	probe_on_wakeup(&first);
	expect_types(2, ST_NAME, ST_RESUME, ST_RESUME);
	first.comm[12] = 'x';
	probe_on_wakeup(&first);
	expect_types(2, ST_NAME, ST_RESUME);
	kernel.now += 2 * NS_PER_S;
	probe_on_wakeup(&first);
	expect_types(2, ST_NAME, ST_RESUME);
}

static void a_task_that_never_left_does_not_resume(void **state)
{
	first.on_cpu = true;
	probe_on_wakeup(&first);
	assert_int_equal(fake_kernel_read(0, STREAM_SCHED, records, sizeof(records)), 0);
}

static void a_full_ring_never_parts_a_name_from_its_record(void **state)
{
	for (int i = 0; i < 6; i++)
		probe_on_wakeup(&first);
	probe_on_wakeup(&twin);
	probe_on_wakeup(&first);
	assert_int_equal(fake_kernel_read(0, STREAM_SCHED, records, sizeof(records)), 8);
	assert_int_equal(st_pid(&records[7]), LARGEST_PID);
	assert_int_equal(records[7].type, ST_RESUME);
	probe_on_wakeup(&twin);
	expect_types(0, ST_NAME, ST_RESUME);
}

static void no_record_from_litmus_passes_for_a_stock_one(void **state)
{
	struct st_record record;
	size_t seen = 0;
	glob_t files;

	if (glob("../shared/real/sched/*/*.bin", 0, NULL, &files)) {
		print_message("../shared is missing\n");
		skip();
	}
	for (size_t i = 0; i < files.gl_pathc; i++) {
		FILE *file = fopen(files.gl_pathv[i], "r");

		assert_non_null(file);
		for (; fread(&record, sizeof(record), 1, file); seen++)
			assert_false(st_word_is_stock(record.word));
		fclose(file);
	}
	globfree(&files);
	assert_true(seen > 10000);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, boot, halt)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(tasks_with_the_same_low_bits_stay_apart),
		TEST(end_states_are_the_kernel_s),
		TEST(a_name_is_told_when_it_changes_and_after_a_while),
		TEST(a_task_that_never_left_does_not_resume),
		TEST(a_full_ring_never_parts_a_name_from_its_record),
		TEST(no_record_from_litmus_passes_for_a_stock_one),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
