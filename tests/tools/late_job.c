// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: late_job PERIOD_MS JOBS SPIN_MS
 *
 * A periodic SCHED_FIFO task whose jobs do nothing, but for one. After JOBS jobs, the next prints
 * its release in ns and spins for SPIN_MS. The task then goes on for ten seconds.
 */
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/common.h"

static void sleep_until(int64_t time)
{
	const struct timespec due = { time / NS_PER_S, time % NS_PER_S };

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
}

int main(int argc, char **argv)
{
	int64_t release = clock_ns(CLOCK_MONOTONIC), period, late, spin;

	if (argc != 4 || sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 })) {
		fputs("usage, as root: late_job PERIOD_MS JOBS SPIN_MS\n", stderr);
		return 2;
	}
	period = strtol(argv[1], NULL, 10) * NS_PER_MS;
	late = release + (strtol(argv[2], NULL, 10) + 1) * period;
	spin = strtol(argv[3], NULL, 10) * NS_PER_MS;
	while (release < late + 10 * NS_PER_S) {
		sleep_until(release += period);
		if (release != late)
			continue;
		printf("%" PRId64 "\n", release);
		fflush(stdout);
		while (clock_ns(CLOCK_MONOTONIC) < release + spin)
			continue;
	}
	return 0;
}
