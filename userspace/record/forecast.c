// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/common.h"
#include "record/forecast.h"

/* Records a second on one CPU: what may come without warning, and the most that is planned for. */
#define SURPRISE_RATE 25000
#define HIGHEST_RATE 100000
/* A job takes four records and a preemption two. The rest is room for suspensions and for delay. */
#define RECORDS_PER_JOB 16
/*
 * A task that joins a running set can go unnoticed this long. The kernel's own reads sleep as long.
 */
#define LONGEST_WAIT_NS (50 * NS_PER_MS)
/* One admission is usually followed by more. */
#define ADMISSIONS_NS (100 * NS_PER_MS)

void forecast_open(struct forecast *forecast)
{
	*forecast =
		(struct forecast){ .stats_fd = open("/proc/litmus/stats", O_RDONLY | O_CLOEXEC) };
}

void forecast_close(struct forecast *forecast)
{
	if (forecast->stats_fd >= 0)
		close(forecast->stats_fd);
}

void forecast_take(struct forecast *forecast, const struct st_record *records, size_t count,
		   int64_t now)
{
	for (const struct st_record *record = records; record < records + count; record++) {
		if (record->type == ST_PARAM) {
			forecast->admitted++;
			forecast->admitted_at = now;
			forecast->rate += RECORDS_PER_JOB * 1e9 / MAX(record->param.period, 1);
		} else if (record->type == ST_SYS_RELEASE) {
			/* The schedule's clock is CLOCK_MONOTONIC. */
			forecast->release_at = (int64_t)record->word;
		}
	}
}

/* Leaves both numbers alone if the kernel does not tell. */
static void count_tasks(const struct forecast *forecast, unsigned int *tasks, unsigned int *waiting)
{
	char text[128] = "";

	if (pread(forecast->stats_fd, text, sizeof(text) - 1, 0) > 0)
		/* NOLINTNEXTLINE(cert-err34-c): the kernel's numbers fit */
		sscanf(text, "real-time tasks = %u ready for release = %u", tasks, waiting);
}

int64_t forecast_wait(struct forecast *forecast, size_t capacity, int64_t now)
{
	int64_t watchful = (int64_t)capacity * NS_PER_S / SURPRISE_RATE;
	unsigned int tasks = UINT32_MAX, waiting = 0;
	double rate = 1;

	count_tasks(forecast, &tasks, &waiting);
	if (!tasks)
		forecast->rate = forecast->admitted = 0;
	if (!tasks || waiting || tasks > forecast->admitted ||
	    now < forecast->admitted_at + ADMISSIONS_NS)
		rate = SURPRISE_RATE;
	/*
	 * Tasks that were admitted before the recording began show their rate only once released.
	 */
	if (tasks > forecast->admitted && forecast->release_at < now + watchful &&
	    forecast->release_at > now - watchful)
		rate = HIGHEST_RATE;
	rate = MIN(MAX(rate, forecast->rate), HIGHEST_RATE);
	return MIN((int64_t)((double)capacity * 1e9 / rate), MAX(LONGEST_WAIT_NS, watchful));
}
