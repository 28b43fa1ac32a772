// SPDX-License-Identifier: GPL-2.0-only
/* overrun: a real-time task that is an hour behind, and sleeps until each period that it missed. */
#include <err.h>
#include <errno.h>
#include <sched.h>
#include <time.h>

#define PERIODS 100
#define SECONDS_BEHIND 3600

int main(void)
{
	const struct sched_param priority = { .sched_priority = 50 };
	/* On the monotonic clock, a machine that has just booted has no such time. */
	struct timespec release = { .tv_sec = time(NULL) - SECONDS_BEHIND };

	if (sched_setscheduler(0, SCHED_FIFO, &priority))
		err(1, "SCHED_FIFO");
	for (int period = 0; period < PERIODS; period++, release.tv_sec++) {
		errno = clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &release, NULL);
		if (errno)
			err(1, "clock_nanosleep");
	}
	return 0;
}
