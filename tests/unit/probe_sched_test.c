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

static struct task_struct idle = { .prio = 120 }, first, twin;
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
		{ false, 0x8000, 0x8000, 0, 2, true }, /* frozen */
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
	assert_int_equal(probe_sleep_state(0x1000, 0), ST_STATE_LOCK_WAIT);
}

static void a_name_is_told_when_it_changes_and_after_a_while(void **state)
{
	first.cpu = 2;
	probe_on_wakeup(&first, false);
	probe_on_wakeup(&first, false);
	expect_types(2, ST_NAME, ST_RESUME, ST_RESUME);
	first.comm[12] = 'x';
	probe_on_wakeup(&first, false);
	expect_types(2, ST_NAME, ST_RESUME);
	kernel.now += 2 * NS_PER_S;
	this_cpu = 2;
	probe_on_wakeup(&first, false);
	expect_types(2, ST_NAME, ST_RESUME);
}

static void a_task_that_never_left_does_not_resume(void **state)
{
	first.on_cpu = true;
	probe_on_wakeup(&first, false);
	assert_int_equal(fake_kernel_read(0, STREAM_SCHED, records, sizeof(records)), 0);
}

static void a_full_ring_marks_its_loss_and_keeps_names_with_their_records(void **state)
{
	for (int i = 0; i < 5; i++)
		probe_on_wakeup(&first, false);
	probe_on_wakeup(&twin, false);
	probe_on_wakeup(&first, false);
	expect_types(0, ST_NAME, ST_RESUME, ST_RESUME, ST_RESUME, ST_RESUME, ST_RESUME,
		     ST_LOSS_BEGIN);
	probe_on_wakeup(&twin, false);
	expect_types(0, ST_LOSS_END, ST_NAME, ST_RESUME);
	assert_int_equal(records[0].word, 3);
}

static void a_new_thread_is_named_even_like_the_last_with_its_pid(void **state)
{
	probe_on_wakeup(&first, false);
	probe_on_wakeup(&first, true);
	expect_types(0, ST_NAME, ST_RESUME, ST_NAME, ST_RESUME);
}

static void make_fifo(struct task_struct *task)
{
	task->prio = 10;
	task->policy = PROBE_SCHED_FIFO;
}

static void expire(const char *function, struct task_struct *woken)
{
	struct hrtimer timer = { ._softexpires = 900,
				 .interval = 50,
				 .base = &(struct hrtimer_clock_base){ 100 },
				 .function = function };

	probe_on_timer_entry(&timer);
	probe_on_waking(woken);
	probe_on_timer_exit(&timer);
}

static void only_a_real_time_thread_s_own_timers_fire(void **state)
{
	first.prio = 10; /* inherited */
	expire("hrtimer_wakeup", &first);
	make_fifo(&first);
	expire("timerfd_tmrproc", &first);
	expect_types(0, ST_TIMER_INTERVAL, ST_TIMER_FIRED);
	assert_int_equal(records[0].word, 50);
	assert_int_equal(records[1].word, 800);
	expire("null_cmd_timer_expired", &first);
	first.__state = 2; /* as in a driver's usleep_range() */
	expire("hrtimer_wakeup", &first);
	expect_types(0, ST_WAKING, ST_WAKING);
}

static void the_watchdog_does_not_release_the_stopper(void **state)
{
	struct task_struct stopper = { .pid = 15,
				       .flags = PROBE_PF_KTHREAD,
				       .comm = "migration/0" };
	struct ft_record overheads[8];

	expire("watchdog_timer_fn", &stopper);
	assert_int_equal(fake_kernel_read(0, STREAM_CPU, overheads, sizeof(overheads)), 1);
	assert_int_equal(overheads[0].event, FT_TIMER_LATENCY);
	assert_int_equal(ft_task_type(&overheads[0]), FT_TASK_BEST_EFFORT);
}

static void interrupt(void)
{
	uint32_t handler = st_make_detail(ST_HANDLER_DEVICE, 27);

	probe_on_handler_entry(handler, (uintptr_t) "virtio0-input");
	kernel.now += 700;
	probe_on_handler_exit(handler);
}

static void only_interrupts_that_delay_real_time_tasks_are_recorded(void **state)
{
	current = &first;
	interrupt();
	make_fifo(&first);
	interrupt();
	interrupt();
	expect_types(0, ST_IRQ_NAME, ST_IRQ_NAME, ST_INTERRUPT, ST_INTERRUPT);
	assert_int_equal(records[1].word, 0x7475706e69); /* "input" */
	assert_int_equal(records[2].word, 700);
}

static void turning_from_a_ready_real_time_task_is_throttling(void **state)
{
	make_fifo(&first);
	probe_on_switch(true, &first, &idle, 0);
	probe_on_switch(false, &idle, &first, 0);
	expect_types(0, ST_THROTTLE, ST_NAME, ST_SWITCH_AWAY, ST_REPLENISH, ST_SWITCH_TO);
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
		TEST(a_full_ring_marks_its_loss_and_keeps_names_with_their_records),
		TEST(a_new_thread_is_named_even_like_the_last_with_its_pid),
		TEST(only_a_real_time_thread_s_own_timers_fire),
		TEST(the_watchdog_does_not_release_the_stopper),
		TEST(only_interrupts_that_delay_real_time_tasks_are_recorded),
		TEST(turning_from_a_ready_real_time_task_is_throttling),
		TEST(no_record_from_litmus_passes_for_a_stock_one),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
