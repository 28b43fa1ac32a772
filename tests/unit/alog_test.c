// SPDX-License-Identifier: GPL-2.0-only
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "input/formats/alog.h"
#include "support/memory_file.h"

static struct alog log_file;

static int put_span(void *out, const struct alog_span *span)
{
	fprintf(out, "%s@%u:%" PRIu64 "-%" PRIu64 " ", log_file.states.items[span->state].name,
		span->process, span->start.line, span->end.line);
	return 0;
}

/* The tests' times are the numbers of their lines, in microseconds. */
static int line_of(int64_t time)
{
	return time == NO_TIME ? 0 : (int)(time / 1000);
}

static int put_message(void *out, const struct message *message)
{
	fprintf(out, "%d>%d:%d-%d ", message->sender, message->receiver, line_of(message->sent),
		line_of(message->received));
	return 0;
}

static int open_log(const char *text)
{
	struct memory_file file = memory_file_of(text, strlen(text));
	int err = alog_open(&log_file, file.fd, "test");

	if (err)
		close(file.fd);
	return err;
}

static void close_log(void)
{
	close(log_file.fd);
	alog_close(&log_file);
}

/* @matches gives each by the lines of its two records. */
static void expect(const char *text, const char *matches)
{
	static const struct alog_visitor visitor = { .span = put_span, .message = put_message };
	char found[256] = "";
	FILE *out = fmemopen(found, sizeof(found), "w");

	assert_int_equal(open_log(text), 0);
	assert_int_equal(alog_scan(&log_file, &visitor, out), 0);
	fclose(out);
	close_log();
	assert_string_equal(found, matches);
}

static void states_nest_within_their_process(void **state)
{
	expect("1 0 0 0 0 1\n"
	       "1 300 0 0 0 2\n"
	       "1 0 0 0 0 3\n"
	       "2 0 0 0 0 4\n"
	       "2 7 0 0 0 5\n"
	       "2 0 0 0 0 6\n"
	       "-13 0 1 2 0 0 red A",
	       "A@0:3-4 A@7:0-5 A@0:1-6 A@300:2-0 ");
}

static void one_event_can_end_a_state_and_start_the_next(void **state)
{
	expect("-13 0 1 2 0 0 : A\n"
	       "-13 0 2 1000 0 0 red:gray B b\n"
	       "-13 0 1 2 0 0 red again\n"
	       "1 0 0 0 0 1\n"
	       "2 0 0 0 0 2\n"
	       "1000 0 0 0 0 3\n",
	       "A@0:4-5 B b@0:5-6 ");
}

static void messages_match_in_order_by_tag(void **state)
{
	expect("-102 1 0 0 0 1 5 8\n"
	       "-101 0 0 1 0 2 6 8\n"
	       "-101 0 0 1 0 3 6 8\n"
	       "-101 0 0 1 0 4 5 8\n"
	       "-102 1 0 0 0 5 6 8\n"
	       "-102 0 0 1 0 6 6 8\n",
	       "0>1:4-1 0>1:2-5 0>1:3-0 1>0:0-6 ");
}

static void a_rollover_counts_wherever_it_stands(void **state)
{
	assert_int_equal(open_log("1 0 0 0 0 7.25\n1 0 0 0 2 5\n-11 0 0 0 0 4294967295\n"), 0);
	assert_int_equal(log_file.record_count, 2);
	assert_int_equal(log_file.first_ns, 7250);
	assert_int_equal(log_file.last_ns, (2 * INT64_C(4294967295) + 5) * 1000);
	close_log();
}

static void lines_cross_blocks(void **state)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	for (int i = 0; i < 30000; i++)
		fprintf(out, "%d 0 0 0 0 %d %*s\r\n", i, i, i % 53, "x");
	fclose(out);
	assert_int_equal(open_log(text), 0);
	assert_int_equal(log_file.record_count, 30000);
	assert_int_equal(log_file.last_ns, 29999000);
	close_log();
	free(text);
}

static void malformed_lines_are_refused(void **state)
{
	static const char *const lines[] = {
		"1 0 0 0 0",
		"1 0 0 0 0 5x",
		"1 0 0 0 0 1,5",
		"1 -1 0 0 0 5",
		"1 1048576 0 0 0 5",
		"-16 0 0 0 0 5",
		"-101 0 0 1 0 5 99",
		"-13 0 -1 2 0 0 red A",
		"1 0 0 0 0 99999999999999999999",
		"-11 0 0 0 0 4294967295\n1 0 0 0 4294967295 0",
		NULL,
	};

	for (const char *const *line = lines; *line; line++)
		if (open_log(*line) != -EINVAL)
			fail_msg("accepted %s", *line);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(states_nest_within_their_process),
		cmocka_unit_test(one_event_can_end_a_state_and_start_the_next),
		cmocka_unit_test(messages_match_in_order_by_tag),
		cmocka_unit_test(a_rollover_counts_wherever_it_stands),
		cmocka_unit_test(lines_cross_blocks),
		cmocka_unit_test(malformed_lines_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
