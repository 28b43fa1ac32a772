// SPDX-License-Identifier: GPL-2.0-only
/* What a flight recorder's window gets from before its start. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "base/common.h"
#include "core/events.h"
#include "record/lead_in.h"

#define STREAMS 3
#define NAME(cpu_, pid_)                                                      \
	{                                                                     \
		.type = ST_NAME, .cpu = (cpu_), .pid = (pid_), .name = "name" \
	}
#define FACT(type_, pid_, time_)                                           \
	{                                                                  \
		.type = (type_), .pid = (pid_), .time = (time_), .word = 1 \
	}
#define TASK(type_, cpu_, pid_, time_)                                                       \
	{                                                                                    \
		.type = (type_), .cpu = (cpu_), .pid = (pid_), .time = (time_),              \
		.word = st_make_task_word(pid_, pid_, 10, ST_STATE_RUNNABLE, ST_POLICY_FIFO) \
	}

static char texts[STREAMS][512];

static int describe(void *context, size_t stream, const void *data, size_t size)
{
	const struct st_record *record = data;

	for (; size; size -= sizeof(*record), record++) {
		size_t used = strlen(texts[stream]);

		snprintf(texts[stream] + used, sizeof(texts[stream]) - used, "%s:%u@%llu ",
			 st_type_name(record->type), record->pid,
			 record->type == ST_NAME ? 0 : (unsigned long long)record->time);
	}
	return 0;
}

static void all_streams_begin_together_with_what_came_before(void **state)
{
	const struct st_record old_0[] = { NAME(0, 7), TASK(ST_SWITCH_TO, 0, 7, 10),
					   FACT(ST_TIMER_FIRED, 7, 20),
					   TASK(ST_SWITCH_AWAY, 0, 7, 30) };
	const struct st_record old_1[] = { NAME(1, 8), TASK(ST_SWITCH_TO, 1, 8, 5) };
	const struct st_record old_2[] = { FACT(ST_IRQ_NAME, 0, 40), FACT(ST_LOSS_BEGIN, 0, 50) };
	const struct st_record window[] = { NAME(0, 9), TASK(ST_SWITCH_TO, 0, 9, 45),
					    TASK(ST_RESUME, 0, 7, 60), TASK(ST_RESUME, 0, 7, 70) };
	const struct lead_in_output output = { describe, NULL };
	struct lead_in lead_in;

	assert_int_equal(lead_in_init(&lead_in, STREAMS), 0);
	lead_in_forget(&lead_in, 0, old_0, ARRAY_SIZE(old_0));
	lead_in_forget(&lead_in, 1, old_1, ARRAY_SIZE(old_1));
	lead_in_forget(&lead_in, 2, old_2, ARRAY_SIZE(old_2));
	assert_int_equal(lead_in_preview(&lead_in, 0, window, ARRAY_SIZE(window), &output), 0);
	assert_int_equal(lead_in_pass_on(&lead_in, 0, window, ARRAY_SIZE(window), &output), 0);
	for (size_t stream = 0; stream < STREAMS; stream++)
		assert_int_equal(lead_in_begin(&lead_in, stream, &output), 0);
	lead_in_free(&lead_in);
	assert_string_equal(
		texts[0],
		"TIMER_FIRED:7@50 NAME:9@0 SWITCH_TO:9@50 NAME:7@0 RESUME:7@60 RESUME:7@70 ");
	assert_string_equal(texts[1], "NAME:8@0 SWITCH_TO:8@50 ");
	assert_string_equal(texts[2], "IRQ_NAME:0@50 LOSS_BEGIN:0@50 ");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(all_streams_begin_together_with_what_came_before),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
