// SPDX-License-Identifier: GPL-2.0-only
/* The jobs that follow from a stock kernel's facts, in cases that a live kernel seldom gives. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/common.h"
#include "core/schedule.h"

#define PID 70000
#define NONE SCHEDULE_UNKNOWN
#define SLEEP st_make_detail(ST_TIMER_SLEEP, 1)
#define TIMERFD st_make_detail(ST_TIMER_FD, 1)

static struct schedule schedule;
static struct job jobs[64];
static size_t job_count;
static enum st_policy policy;

static int take_job(void *context, const struct job *job)
{
	jobs[job_count++ % ARRAY_SIZE(jobs)] = *job;
	return 0;
}

static int begin(void **state)
{
	job_count = 0;
	policy = ST_POLICY_FIFO;
	return schedule_begin(&schedule, &(struct schedule_visitor){ .job = take_job }, NULL);
}

static int end(void **state)
{
	schedule_free(&schedule);
	return 0;
}

static void feed(struct st_record record)
{
	assert_int_equal(schedule_feed(&schedule, &record, st_pid(&record), (int64_t)record.time),
			 0);
}

static void task(enum st_type type, uint64_t time, enum st_state how)
{
	feed((struct st_record){ .type = type,
				 .pid = (uint16_t)PID,
				 .time = time,
				 .word = st_make_task_word(PID, PID, 10, how, policy) });
}

static void fact(enum st_type type, uint64_t time, uint32_t detail, uint64_t word)
{
	feed((struct st_record){ .type = type,
				 .pid = (uint16_t)PID,
				 .job = st_make_fact_job(PID, detail),
				 .time = time,
				 .word = word });
}

static void run(uint64_t time)
{
	task(ST_RESUME, time, ST_STATE_RUNNABLE);
	task(ST_SWITCH_TO, time + 1, ST_STATE_RUNNABLE);
}

/* The thread runs 3 ns later. */
static void fire(uint64_t due)
{
	fact(ST_TIMER_FIRED, due + 1, SLEEP, due);
	run(due + 2);
}

static void wake(uint64_t time)
{
	fact(ST_WAKING, time, 0, 1);
	run(time + 2);
}

static void sleep_until(uint64_t time, uint64_t due)
{
	fact(ST_TIMER_SET, time, SLEEP, due);
	task(ST_SWITCH_AWAY, time + 1, ST_STATE_SLEEPING);
}

struct expected {
	int64_t release, first_run, completion, deadline;
};

#define expect_jobs(...)                                     \
	check_jobs((const struct expected[]){ __VA_ARGS__ }, \
		   ARRAY_SIZE(((const struct expected[]){ __VA_ARGS__ })))

static void check_jobs(const struct expected *expected, size_t count)
{
	assert_int_equal(schedule_finish(&schedule), 0);
	assert_int_equal(job_count, count);
	for (size_t i = 0; i < count; i++) {
		assert_int_equal(jobs[i].number, i + 1);
		assert_int_equal(jobs[i].release, expected[i].release);
		assert_int_equal(jobs[i].first_run, expected[i].first_run);
		assert_int_equal(jobs[i].completion, expected[i].completion);
		assert_int_equal(jobs[i].deadline, expected[i].deadline);
	}
}

static void a_timeout_that_is_cut_short_is_blocking(void **state)
{
	fire(1000);
	sleep_until(1100, 9000);
	wake(1500);
	sleep_until(1600, 2000);
	fire(2000);
	sleep_until(2100, 3000);
	task(ST_BLOCK, 9000, ST_STATE_SLEEPING);
	expect_jobs({ 1000, 1003, 1600, 2000 }, { 2000, 2003, NONE, 3000 });
	assert_int_equal(jobs[0].exec_time, 98 + 97);
	assert_int_equal(jobs[0].preemptions, 1);
	assert_false(job_missed(&jobs[1]));
}

static void a_first_job_that_skips_a_period_has_still_missed(void **state)
{
	fire(1000);
	sleep_until(2500, 3000);
	fire(3000);
	sleep_until(3100, 4000);
	fire(4000);
	task(ST_SWITCH_AWAY, 4100, ST_STATE_DEAD);
	expect_jobs({ 1000, 1003, 2500, 2000 }, { 3000, 3003, 3100, 4000 },
		    { 4000, 4003, 4100, 5000 });
	assert_int_equal(schedule.missing_jobs, 1);
}

static void relative_sleeps_skip_periods_too(void **state)
{
	fire(1000);
	sleep_until(1100, 2001);
	fire(2001);
	sleep_until(2100, 3000);
	fire(3000);
	sleep_until(5400, 6004);
	fire(6004);
	task(ST_SWITCH_AWAY, 6100, ST_STATE_DEAD);
	assert_int_equal(job_count, 4);
	assert_int_equal(schedule.missing_jobs, 2);
}

static void a_wait_that_an_exit_cuts_short_is_no_response_time(void **state)
{
	fire(1000);
	sleep_until(1100, 2000);
	fire(2000);
	sleep_until(2100, 3000);
	wake(2990);
	task(ST_SWITCH_AWAY, 3100, ST_STATE_DEAD);
	expect_jobs({ 1000, 1003, 1100, 2000 }, { 2000, 2003, 2100, 3000 });
}

static void nor_is_such_a_wait_for_a_timerfd(void **state)
{
	fact(ST_TIMER_FIRED, 1001, TIMERFD, 1000);
	run(1002);
	fact(ST_TIMER_SET, 1010, TIMERFD, 2000);
	task(ST_SWITCH_AWAY, 1100, ST_STATE_SLEEPING);
	wake(1900);
	task(ST_SWITCH_AWAY, 1950, ST_STATE_DEAD);
	expect_jobs({ 1000, 1003, 1100, NONE });
}

static void a_job_that_blocks_until_it_is_killed_has_missed(void **state)
{
	fire(1000);
	sleep_until(1100, 2000);
	fire(2000);
	task(ST_SWITCH_AWAY, 2100, ST_STATE_SLEEPING);
	wake(9000);
	task(ST_SWITCH_AWAY, 9100, ST_STATE_DEAD);
	expect_jobs({ 1000, 1003, 1100, 2000 }, { 2000, 2003, 9100, 3000 });
}

static void a_job_that_runs_on_past_its_deadline_is_stuck(void **state)
{
	fire(1000);
	sleep_until(1100, 2000);
	fire(2000);
	task(ST_SWITCH_AWAY, 3500, ST_STATE_PREEMPTED);
	expect_jobs({ 1000, 1003, 1100, 2000 }, { 2000, 2003, NONE, 3000 });
	assert_true(job_missed(&jobs[1]));
}

static void a_timer_can_fire_as_its_thread_falls_asleep(void **state)
{
	fire(1000);
	fact(ST_TIMER_SET, 1999, SLEEP, 2000);
	fact(ST_TIMER_FIRED, 2001, SLEEP, 2000);
	task(ST_SWITCH_AWAY, 2002, ST_STATE_SLEEPING);
	run(2050);
	task(ST_SWITCH_AWAY, 2100, ST_STATE_DEAD);
	expect_jobs({ 1000, 1003, 1999, 2000 }, { 2000, 2051, 2100, 3000 });
	assert_int_equal(jobs[1].preemptions, 0);
}

static void a_skipped_probe_does_not_join_two_jobs(void **state)
{
	fire(1000);
	sleep_until(1100, 2000);
	fact(ST_WAKING, 2001, st_make_detail(ST_HANDLER_VECTOR, ST_VECTOR_LOCAL_TIMER), 0);
	run(2002);
	task(ST_SWITCH_AWAY, 2100, ST_STATE_DEAD);
	expect_jobs({ 1000, 1003, 1100, 2000 }, { 2000, 2003, 2100, 3000 });
}

static void a_one_shot_timerfd_can_be_set_into_the_past(void **state)
{
	fact(ST_TIMER_FIRED, 1001, TIMERFD, 1000);
	run(1002);
	fact(ST_TIMER_SET, 2200, TIMERFD, 2000);
	fact(ST_TIMER_FIRED, 2201, TIMERFD, 2000);
	fact(ST_TIMER_SET, 2300, TIMERFD, 3000);
	task(ST_SWITCH_AWAY, 2301, ST_STATE_SLEEPING);
	fact(ST_TIMER_FIRED, 3001, TIMERFD, 3000);
	expect_jobs({ 1000, 1003, 2200, 2000 }, { 2000, 2200, 2301, 3000 },
		    { 3000, NONE, NONE, 4000 });
}

static void a_spinlock_does_not_end_a_woken_job(void **state)
{
	wake(1000);
	task(ST_SWITCH_AWAY, 1010, ST_STATE_LOCK_WAIT);
	wake(1020);
	task(ST_SWITCH_AWAY, 1100, ST_STATE_SLEEPING);
	expect_jobs({ 1000, 1003, 1100, NONE });
}

static void a_late_yield_starts_the_next_job_at_once(void **state)
{
	policy = ST_POLICY_DEADLINE;
	fact(ST_DL_PARAM, 500, ST_DL_DEADLINE, 800);
	fact(ST_DL_PARAM, 500, ST_DL_PERIOD, 1000);
	fact(ST_THROTTLE, 500, ST_THROTTLE_YIELD, 1000);
	task(ST_SWITCH_AWAY, 501, ST_STATE_RUNNABLE);
	fact(ST_REPLENISH, 1001, ST_THROTTLE_BUDGET, 1000);
	task(ST_SWITCH_TO, 1700, ST_STATE_RUNNABLE);
	fact(ST_THROTTLE, 2100, ST_THROTTLE_YIELD, 0);
	fact(ST_THROTTLE, 2200, ST_THROTTLE_YIELD, 3000);
	expect_jobs({ 1000, 1700, 2100, 1800 }, { 2000, 2100, 2200, 2800 });
}

static void no_job_spans_a_loss_on_another_cpu(void **state)
{
	fire(1000);
	sleep_until(1100, 2000);
	fire(2000);
	feed((struct st_record){ .type = ST_LOSS_BEGIN, .cpu = 1, .time = 2050 });
	sleep_until(2100, 3000);
	fire(3000);
	feed((struct st_record){ .type = ST_LOSS_END, .cpu = 1, .time = 3050 });
	task(ST_SWITCH_AWAY, 3060, ST_STATE_SLEEPING);
	wake(3070);
	sleep_until(3100, 4000);
	fire(4000);
	task(ST_SWITCH_AWAY, 4100, ST_STATE_DEAD);
	expect_jobs({ 1000, 1003, 1100, 2000 }, { 4000, 4003, 4100, 5000 });
	assert_int_equal(schedule.abandoned_jobs, 1);
}

static void a_thread_that_ran_unseen_loses_its_job(void **state)
{
	fire(1000);
	task(ST_SWITCH_AWAY, 1100, ST_STATE_PREEMPTED);
	sleep_until(5100, 6000);
	fire(6000);
	task(ST_SWITCH_AWAY, 6100, ST_STATE_DEAD);
	expect_jobs({ 6000, 6003, 6100, NONE });
}

static void a_pid_is_free_after_its_thread_s_last_switch(void **state)
{
	task(ST_BLOCK, 10, ST_STATE_ZOMBIE);
	task(ST_SWITCH_AWAY, 10, ST_STATE_ZOMBIE);
	run(20);
	task(ST_SWITCH_AWAY, 30, ST_STATE_ZOMBIE);
	assert_int_equal(schedule.thread_count, 2);
	run(31);
	assert_int_equal(schedule.thread_count, 3);
}

static void jobs_from_random_facts_are_possible_ones(void **state)
{
	static const enum st_type types[] = { ST_SWITCH_TO, ST_SWITCH_AWAY, ST_RESUME };
	uint64_t seed = 1;

	for (uint64_t time = 1000; time < 2000000; time += 10) {
		size_t earlier = job_count;
		uint32_t dice = (seed = seed * 6364136223846793005ULL + 1) >> 33;

		policy = dice % 97 ? ST_POLICY_FIFO : ST_POLICY_DEADLINE;
		if (dice >> 8 & 1)
			task(types[dice % 3], time, dice >> 9 & 1);
		else
			fact(ST_WAKING + dice % 7, time,
			     dice >> 9 & 1 ? (dice >> 10 & 1 ? SLEEP : TIMERFD) : dice >> 10 & 3,
			     time - 40 + (uint64_t)(dice >> 12 & 7) * 10);
		for (; earlier < job_count; earlier++) {
			const struct job *job = &jobs[earlier % ARRAY_SIZE(jobs)];

			assert_in_range(job->first_run, job->release, job->completion);
			assert_in_range(job->exec_time, 0, job_response(job));
		}
	}
	assert_true(job_count > 100);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, begin, end)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_timeout_that_is_cut_short_is_blocking),
		TEST(a_first_job_that_skips_a_period_has_still_missed),
		TEST(relative_sleeps_skip_periods_too),
		TEST(a_wait_that_an_exit_cuts_short_is_no_response_time),
		TEST(nor_is_such_a_wait_for_a_timerfd),
		TEST(a_job_that_blocks_until_it_is_killed_has_missed),
		TEST(a_job_that_runs_on_past_its_deadline_is_stuck),
		TEST(a_timer_can_fire_as_its_thread_falls_asleep),
		TEST(a_skipped_probe_does_not_join_two_jobs),
		TEST(a_one_shot_timerfd_can_be_set_into_the_past),
		TEST(a_spinlock_does_not_end_a_woken_job),
		TEST(a_late_yield_starts_the_next_job_at_once),
		TEST(no_job_spans_a_loss_on_another_cpu),
		TEST(a_thread_that_ran_unseen_loses_its_job),
		TEST(a_pid_is_free_after_its_thread_s_last_switch),
		TEST(jobs_from_random_facts_are_possible_ones),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
