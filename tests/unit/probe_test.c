// SPDX-License-Identifier: GPL-2.0-only
/* The probes' overhead records, in orders of events that a live kernel makes only by chance. */
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/common.h"
#include "support/fake_kernel.h"

static struct task_struct idle = { .prio = 120 };
static struct task_struct editor = { .pid = 7, .prio = 120 };
static struct task_struct control = { .pid = 70000, .prio = 19 };
static struct hrtimer_clock_base monotonic;
static struct ft_record records[4096];

#define expect_events(cpu, kind, ...) check_events(cpu, kind, (const uint8_t[]){ __VA_ARGS__, 0 })

static void check_events(int cpu, enum stream_kind kind, const uint8_t *events)
{
	size_t count = fake_kernel_read(cpu, kind, records, sizeof(records));

	assert_int_equal(count, strlen((const char *)events));
	for (size_t i = 0; events[i]; i++) {
		assert_int_equal(records[i].event, events[i]);
		assert_int_equal(records[i].cpu, cpu);
	}
}

static int boot(void **state)
{
	fake_kernel_boot(ARRAY_SIZE(records), &idle);
	return 0;
}

static int halt(void **state)
{
	fake_kernel_free();
	return 0;
}

static void a_switch_names_both_tasks(void **state)
{
	current = &editor;
	probe_on_rcu_utilization("Start scheduler-tick");
	probe_on_rcu_utilization("Start context switch");
	probe_on_rcu_utilization("End context switch");
	probe_on_switch(true, &editor, &control, 0);
	current = &control;
	probe_on_switched();
	expect_events(0, STREAM_CPU, 100, 101, 104, 105);
	for (int i = 0; i < 4; i++) {
		assert_int_equal(ft_pid(&records[i]), i % 2 ? 70000 - 65536 : 7);
		assert_int_equal(ft_task_type(&records[i]), i % 2);
		assert_int_equal(ft_irq_flag(&records[i]), 0);
	}
}

static void interrupt_once(void)
{
	kernel.after_clock = NULL;
	probe_on_interrupt(0);
}

static void an_interrupt_beside_a_timestamp_falls_before_it(void **state)
{
	uint64_t first_reading = kernel.now + kernel.step;

	kernel.after_clock = interrupt_once;
	probe_on_schedule();
	probe_on_no_switch();
	expect_events(0, STREAM_CPU, 100, 101);
	assert_int_equal(ft_irq_flag(&records[0]), 1);
	assert_true(ft_time(&records[0]) > first_reading);
	assert_int_equal(ft_irq_flag(&records[1]), 0);
}

static void call_once(void)
{
	interrupt_once();
	probe_on_call_entry(&idle);
	probe_on_call_exit(&idle);
}

static void nested_records_stay_in_order(void **state)
{
	probe_on_schedule();
	kernel.after_clock = call_once;
	probe_on_no_switch();
	expect_events(0, STREAM_CPU, 100, 108, 109, 101);
	for (int i = 1; i < 4; i++) {
		assert_int_equal(records[i].seq, i);
		assert_true(ft_time(&records[i]) > ft_time(&records[i - 1]));
		assert_int_equal(ft_irq_flag(&records[i]), i == 1);
	}
}

static void interrupt_always(void)
{
	probe_on_interrupt(0);
}

static void a_probe_that_never_gets_its_turn_counts_a_drop(void **state)
{
	kernel.after_clock = interrupt_always;
	probe_on_schedule();
	assert_int_equal(fake_kernel_read(0, STREAM_CPU, records, sizeof(records)), 0);
	assert_int_equal(kernel.cpus[0].rings[PROBE_CPU].dropped, 1);
}

static void any_number_of_interrupts_sets_the_flag(void **state)
{
	for (int count = 0; count < 300; count++) {
		for (int i = 0; i < count; i++)
			probe_on_interrupt(0);
		probe_on_schedule();
		expect_events(0, STREAM_CPU, 100);
		assert_int_equal(ft_irq_flag(records), count > 0);
		assert_int_equal(ft_irq_count(records), count % 32);
	}
}

static void a_coarse_clock_gives_rising_times(void **state)
{
	kernel.step = 0;
	for (int i = 0; i < 3; i++)
		probe_on_schedule();
	kernel.now += 41;
	probe_on_schedule();
	expect_events(0, STREAM_CPU, 100, 100, 100, 100);
	assert_int_equal(ft_time(&records[2]) - ft_time(&records[0]), 2);
	assert_int_equal(ft_time(&records[3]) - ft_time(&records[0]), 41);
}

static void loss_shows_exactly_across_every_wrap(void **state)
{
	const uint32_t first = UINT32_MAX - 5, head = PROBE_INDEX_MASK - 2;
	struct probe_ring *ring = &kernel.cpus[0].rings[PROBE_CPU];

	fake_kernel_boot(8, &idle);
	ring->claim = (uint64_t)head << PROBE_HEAD_SHIFT | first;
	ring->tail = head;
	for (uint32_t round = 0; round < 3; round++) {
		for (int i = 0; i < 11; i++)
			probe_on_schedule();
		assert_int_equal(fake_kernel_read(0, STREAM_CPU, records, sizeof(records)), 8);
		for (uint32_t i = 0; i < 8; i++)
			assert_int_equal(records[i].seq, (uint32_t)(first + 11 * round + i));
		assert_int_equal(ring->dropped, 3 * (round + 1));
	}
}

static void the_reader_waits_for_an_unfinished_record(void **state)
{
	struct ft_record *slot = probe_slot(&kernel.cpus[0].rings[PROBE_CPU], PROBE_CPU, 1);

	for (int i = 0; i < 3; i++)
		probe_on_schedule();
	memset(&slot->cpu, 0, sizeof(uint32_t));
	expect_events(0, STREAM_CPU, 100);
	slot->event = 101;
	expect_events(0, STREAM_CPU, 101, 100);
}

static void expire(struct hrtimer *timer, struct task_struct *woken)
{
	probe_on_interrupt(0);
	probe_on_timer_entry(timer);
	kernel.now += 500;
	probe_on_waking(woken);
	probe_on_timer_exit(timer);
}

static void a_timer_that_wakes_a_real_time_task_is_a_release(void **state)
{
	struct hrtimer_clock_base realtime = { .offset = 5000000000 };
	struct hrtimer timer = { ._softexpires = (int64_t)kernel.now + realtime.offset - 3000,
				 .base = &realtime };

	expire(&timer, &control);
	expect_events(0, STREAM_CPU, 106, 107, 208, 209);
	assert_int_equal(ft_time(&records[1]) - ft_time(&records[0]), 500 + kernel.step);
	assert_int_equal(ft_time(&records[2]), 3000);
	assert_int_equal(ft_time(&records[3]), 3000);
	for (int i = 0; i < 4; i++) {
		assert_int_equal(ft_task_type(&records[i]), FT_TASK_REAL_TIME);
		assert_int_equal(ft_irq_flag(&records[i]), i == 0);
		assert_int_equal(ft_pid(&records[i]), (uint16_t)control.pid);
	}
}

static void start_timer(struct hrtimer *timer, int64_t from_now)
{
	timer->_softexpires = (int64_t)kernel.now + timer->base->offset + from_now;
	probe_on_timer_start(&kernel.cpus[0], timer);
}

static void expect_latency(struct hrtimer *timer, uint64_t ns)
{
	expire(timer, &control);
	expect_events(0, STREAM_CPU, 106, 107, 208, 209);
	assert_int_equal(ft_time(&records[2]), ns);
	assert_int_equal(ft_time(&records[3]), ns);
}

static void a_timer_is_not_late_before_it_is_set(void **state)
{
	struct hrtimer_clock_base realtime = { .offset = 5000000000 };
	struct hrtimer timer = { .base = &realtime };

	start_timer(&timer, -2 * NS_PER_S);
	kernel.now += 700;
	expect_latency(&timer, 700);
	start_timer(&timer, 1000);
	kernel.now += 1300;
	expect_latency(&timer, 300);
}

static void an_overdue_timer_excuses_no_other(void **state)
{
	struct hrtimer timer = { .base = &monotonic }, overdue = timer;

	start_timer(&timer, -1);
	start_timer(&timer, 1000);
	kernel.now += 9000;
	start_timer(&overdue, -20000);
	expect_latency(&timer, 8000);
}

static void several_overdue_timers_wait_at_once(void **state)
{
	struct hrtimer timers[PROBE_OVERDUE_TIMERS];
	uint64_t started[ARRAY_SIZE(timers)];

	for (size_t i = 0; i < ARRAY_SIZE(timers); i++) {
		timers[i] = (struct hrtimer){ .base = &monotonic };
		start_timer(&timers[i], -50000);
		started[i] = kernel.now += 100;
		start_timer(&timers[i], -50000);
	}
	for (size_t i = 0; i < ARRAY_SIZE(timers); i++)
		expect_latency(&timers[i], kernel.now - started[i]);
}

static void other_timers_and_wake_ups_release_nothing(void **state)
{
	struct hrtimer timer = { .base = &monotonic },
		       tick = { .base = &monotonic, .is_tick = true };

	current = &control;
	expire(&timer, &editor);
	probe_on_waking(&control);
	expire(&tick, &control);
	expect_events(0, STREAM_CPU, 209, 110, 111, 209);
	assert_int_equal(ft_task_type(&records[0]), FT_TASK_BEST_EFFORT);
	assert_int_equal(ft_task_type(&records[2]), FT_TASK_REAL_TIME);
	assert_int_equal(ft_irq_flag(&records[2]), 0);
}

static void an_interrupt_s_wake_up_is_not_the_soft_timer_s(void **state)
{
	struct hrtimer soft = { .base = &monotonic, .is_soft = true },
		       hard = { .base = &monotonic };

	probe_on_timer_entry(&soft);
	probe_on_interrupt(0);
	probe_on_waking(&control);
	expire(&hard, &control);
	probe_on_timer_exit(&soft);
	expect_events(0, STREAM_CPU, 106, 107, 208, 209, 209);
	assert_int_equal(ft_task_type(&records[4]), FT_TASK_BEST_EFFORT);
}

static void a_release_does_not_include_the_job_that_preempts_it(void **state)
{
	struct task_struct timer_thread = { .pid = 15, .prio = 98 };
	struct hrtimer soft = { .base = &monotonic, .is_soft = true };

	current = &timer_thread;
	probe_on_timer_entry(&soft);
	probe_on_waking(&control);
	probe_on_schedule();
	timer_thread.nivcsw++;
	probe_on_timer_exit(&soft);
	expect_events(0, STREAM_CPU, 106, 107, 100, 209);
	assert_int_equal(ft_task_type(&records[3]), FT_TASK_REAL_TIME);
}

static void coalesced_ipis_pair_from_the_first(void **state)
{
	uint64_t first = kernel.now + kernel.step;

	probe_on_ipi_send(1, NULL);
	probe_on_ipi_send(1, NULL);
	this_cpu = 1;
	probe_on_interrupt(FT_SEND_RESCHED);
	probe_on_interrupt(FT_SEND_RESCHED);
	expect_events(1, STREAM_MSG, 190, 191);
	assert_int_equal(ft_time(&records[0]), first);
	assert_int_equal(ft_irq_flag(&records[1]), 0);
}

static void an_ipi_that_arrived_before_its_end_was_enabled_pairs_with_nothing(void **state)
{
	kernel.disabled_event = FT_END(FT_SEND_RESCHED);
	probe_on_ipi_send(0, NULL);
	probe_on_interrupt(FT_SEND_RESCHED);
	kernel.disabled_event = 0;
	probe_on_ipi_send(0, NULL);
	probe_on_interrupt(FT_SEND_RESCHED);
	expect_events(0, STREAM_MSG, 190, 190, 191);
}

static void function_call_ipis_need_the_kernel_that_traces_only_true_ones(void **state)
{
	const unsigned int linux_6_4 = ~PROBE_HOOK_CALL;

	assert_false(probe_hooks_for(FT_SEND_RESCHED) & ~linux_6_4);
	assert_true(probe_hooks_for(FT_SEND_XCALL) & ~linux_6_4);
}

static void only_other_interrupts_disturb_an_ipi(void **state)
{
	probe_on_ipi_send(1, &idle);
	this_cpu = 1;
	probe_on_interrupt(FT_SEND_RESCHED);
	probe_on_interrupt(FT_SEND_XCALL);
	expect_events(1, STREAM_MSG, 192, 193);
	assert_int_equal(ft_irq_count(&records[1]), 1);
}

static void what_a_cpu_does_for_itself_is_no_cross_call(void **state)
{
	probe_on_ipi_send(0, &idle);
	probe_on_call_entry(NULL);
	probe_on_call_exit(NULL);
	assert_int_equal(fake_kernel_read(0, STREAM_MSG, records, sizeof(records)), 0);
	assert_int_equal(fake_kernel_read(0, STREAM_CPU, records, sizeof(records)), 0);
}

static void nothing_pairs_across_a_task_that_hides_its_events(void **state)
{
	probe_on_switch(false, &idle, &control, 0);
	probe_on_ipi_send(0, NULL);
	current = &editor;
	probe_on_interrupt(FT_SEND_RESCHED);
	probe_on_switched();
	expect_events(0, STREAM_CPU, 101, 104);
	probe_on_ipi_send(0, NULL);
	probe_on_interrupt(FT_SEND_RESCHED);
	expect_events(0, STREAM_MSG, 190, 190, 191);
	assert_int_equal(kernel.cpus[0].unseen_switches, 1);
}

static bool race_is_over;

static void *play_cpu(void *cpu)
{
	this_cpu = (uintptr_t)cpu;
	current = &idle;
	for (uint32_t i = 0; !__atomic_load_n(&race_is_over, __ATOMIC_RELAXED); i++) {
		if (this_cpu)
			probe_on_ipi_send(0, i % 2 ? &idle : NULL);
		else
			probe_on_interrupt(i % 2 ? FT_SEND_XCALL : FT_SEND_RESCHED);
		if (i % 16 == 0)
			sched_yield();
	}
	return NULL;
}

static void racing_senders_keep_order_and_pairs(void **state)
{
	struct ft_record last = { .seq = UINT32_MAX };
	int64_t deadline = clock_ns(CLOCK_MONOTONIC) + 500 * NS_PER_MS;
	uint8_t open[2] = { 0 };
	pthread_t threads[FAKE_CPUS];
	size_t seen = 0, faults = 0;

	fake_kernel_boot(1 << 20, &idle);
	for (uintptr_t cpu = 0; cpu < FAKE_CPUS; cpu++)
		assert_int_equal(pthread_create(&threads[cpu], NULL, play_cpu, (void *)cpu), 0);
	while (seen < 10 || (seen < 500000 && clock_ns(CLOCK_MONOTONIC) < deadline)) {
		size_t count = fake_kernel_read(0, STREAM_MSG, records, sizeof(records));

		for (size_t i = 0; i < count; last = records[i++]) {
			uint8_t *pair = &open[records[i].event >= FT_SEND_XCALL];

			faults += records[i].seq != last.seq + 1;
			faults += ft_time(&records[i]) <= ft_time(&last);
			faults += records[i].event % 2 != *pair;
			*pair ^= 1;
		}
		seen += count;
		sched_yield();
	}
	__atomic_store_n(&race_is_over, true, __ATOMIC_RELAXED);
	for (int cpu = 0; cpu < FAKE_CPUS; cpu++)
		pthread_join(threads[cpu], NULL);
	assert_int_equal(faults, 0);
}

static void default_rings_fit_their_budget(void **state)
{
	uint32_t capacities[STREAM_KINDS];

	for (size_t cpus = 1; cpus <= FT_MAX_CPUS; cpus++) {
		for (int kinds = 1; kinds < 1 << STREAM_KINDS; kinds++) {
			size_t counts[STREAM_KINDS], rings = 0, size = 0;

			for (int kind = 0; kind < STREAM_KINDS; kind++)
				rings += counts[kind] = kinds >> kind & 1 ? cpus : 0;
			assert_int_equal(rings_choose_capacities(capacities, counts, 0), 0);
			for (int kind = 0; kind < STREAM_KINDS; kind++)
				size += counts[kind] * capacities[kind] * stream_record_size(kind);
			assert_true(size <= MAX(rings, 8) * 3 * MIB);
			assert_true(capacities[STREAM_CPU] >= 1 << 17);
		}
	}
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, boot, halt)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_switch_names_both_tasks),
		TEST(an_interrupt_beside_a_timestamp_falls_before_it),
		TEST(nested_records_stay_in_order),
		TEST(a_probe_that_never_gets_its_turn_counts_a_drop),
		TEST(any_number_of_interrupts_sets_the_flag),
		TEST(a_coarse_clock_gives_rising_times),
		TEST(loss_shows_exactly_across_every_wrap),
		TEST(the_reader_waits_for_an_unfinished_record),
		TEST(a_timer_that_wakes_a_real_time_task_is_a_release),
		TEST(a_timer_is_not_late_before_it_is_set),
		TEST(an_overdue_timer_excuses_no_other),
		TEST(several_overdue_timers_wait_at_once),
		TEST(other_timers_and_wake_ups_release_nothing),
		TEST(an_interrupt_s_wake_up_is_not_the_soft_timer_s),
		TEST(a_release_does_not_include_the_job_that_preempts_it),
		TEST(coalesced_ipis_pair_from_the_first),
		TEST(an_ipi_that_arrived_before_its_end_was_enabled_pairs_with_nothing),
		TEST(function_call_ipis_need_the_kernel_that_traces_only_true_ones),
		TEST(only_other_interrupts_disturb_an_ipi),
		TEST(what_a_cpu_does_for_itself_is_no_cross_call),
		TEST(nothing_pairs_across_a_task_that_hides_its_events),
		TEST(racing_senders_keep_order_and_pairs),
		TEST(default_rings_fit_their_budget),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
