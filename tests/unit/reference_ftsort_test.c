// SPDX-License-Identifier: GPL-2.0-only
/* The sanitizer beside feather-trace-tools' ftsort, which FT_TOOLS names the directory of. */
#include <inttypes.h>
#include <setjmp.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/common.h"
#include "base/files.h"
#include "support/hostile_trace.h"
#include "support/sanitizer_model.h"

#define SEEDS 4000

static struct ft_record ours[HOSTILE_RECORDS], theirs[HOSTILE_RECORDS];

static void run_ftsort(int trace, int summary, double cycles_per_ns)
{
	char program[4096], rate[32];
	char *argv[] = { program, "/dev/stdin", cycles_per_ns > 0 ? rate : NULL, NULL };
	posix_spawn_file_actions_t actions;
	int status;
	pid_t pid;

	snprintf(program, sizeof(program), "%s/ftsort", getenv("FT_TOOLS"));
	snprintf(rate, sizeof(rate), "-c%.17g", cycles_per_ns);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, trace, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, summary, STDERR_FILENO);
	assert_int_equal(posix_spawn(&pid, program, &actions, NULL, argv, environ), 0);
	posix_spawn_file_actions_destroy(&actions);
	assert_int_equal(waitpid(pid, &status, 0), pid);
	assert_int_equal(status, 0);
}

static void read_summary(int summary, struct sanitizer_counters *counters)
{
	uint64_t *const lines[] = { &counters->records,	      &counters->holes,
				    &counters->reordered,     &counters->non_monotonic,
				    &counters->blocked_moves, &counters->implausible };
	char text[1024] = "", *cursor = text;

	assert_true(read_fully(summary, text, sizeof(text) - 1, 0) > 0);
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		cursor = strchr(cursor, ':');
		assert_non_null(cursor);
		*lines[i] = strtoull(cursor + 1, &cursor, 10);
	}
}

static void compare(uint64_t seed)
{
	struct sanitizer_settings settings = { .scalar_only = seed % 4 == 0 };
	size_t count = hostile_trace(seed, ours, &settings.cycles_per_ns);
	size_t size = count * sizeof(*ours);
	int trace = memfd_create("trace", 0), summary = memfd_create("summary", 0);
	struct sanitizer_counters got, expected = { 0 };

	assert_int_equal(write_fully(trace, ours, size, 0), 0);
	run_ftsort(trace, summary, settings.cycles_per_ns);
	assert_int_equal(read_fully(trace, theirs, size, 0), size);
	got = checked_clean(&settings, ours, count, 1 + seed % 3000);
	expected.lost = got.lost; /* which ftsort does not count */
	read_summary(summary, &expected);
	if (memcmp(ours, theirs, size) != 0 || memcmp(&got, &expected, sizeof(got)) != 0)
		fail_msg("seed %" PRIu64, seed);
	close(trace);
	close(summary);
}

static void hostile_traces_match_ftsort(void **state)
{
	const char *tools = getenv("FT_TOOLS");

	if (!tools || !*tools) {
		print_message("FT_TOOLS is not set\n");
		skip();
	}
	for (uint64_t seed = 1000000; seed < 1000000 + SEEDS; seed++)
		compare(seed);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(hostile_traces_match_ftsort) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
