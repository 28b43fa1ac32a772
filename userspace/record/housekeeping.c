// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/mman.h>

#include <linux/mman.h>

#include "base/files.h"
#include "base/message.h"
#include "base/units.h"
#include "record/housekeeping.h"

/* A missing or empty list adds nothing. */
static void add_listed(cpu_set_t *cpus, const char *path)
{
	char line[4096];
	cpu_set_t listed;

	if (!read_first_line(path, line, sizeof(line)) && !parse_cpu_list(line, &listed))
		CPU_OR(cpus, cpus, &listed);
}

/*
 * Moves to those of @cpus that are not @avoided. Fails if that leaves no CPU that is online and in
 * our cpuset.
 */
static bool move_within(const cpu_set_t *cpus, const cpu_set_t *avoided)
{
	cpu_set_t rest;

	CPU_XOR(&rest, cpus, avoided);
	CPU_AND(&rest, &rest, cpus);
	return !sched_setaffinity(0, sizeof(rest), &rest);
}

bool move_to_cpu(int cpu)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	return !sched_setaffinity(0, sizeof(one), &one);
}

int release_master(void)
{
	char line[32];
	uint64_t cpu;

	/* It reads NO_CPU if there is none. */
	if (read_first_line("/proc/litmus/release_master", line, sizeof(line)) ||
	    parse_count(line, CPU_SETSIZE - 1, &cpu))
		return -1;
	return (int)cpu;
}

/* LITMUS^RT's tasks outrank every Linux task, and only this CPU is sure to be free of them. */
static bool move_to_release_master(void)
{
	int cpu = release_master();

	return cpu >= 0 && move_to_cpu(cpu);
}

static void move_aside(const struct manifest *manifest)
{
	cpu_set_t allowed, online, isolated, measured;

	if (move_to_release_master())
		return;
	sched_getaffinity(0, sizeof(allowed), &allowed);
	CPU_ZERO(&online);
	add_listed(&online, ONLINE_CPUS);
	CPU_ZERO(&isolated);
	add_listed(&isolated, "/sys/devices/system/cpu/isolated");
	add_listed(&isolated, "/sys/devices/system/cpu/nohz_full");
	measured = isolated;
	for (size_t i = 0; i < manifest->stream_count; i++)
		if (manifest->streams[i].cpu >= 0)
			CPU_SET(manifest->streams[i].cpu, &measured);
	/* A taskset around preen is honoured unless it leaves only CPUs to keep off. */
	if (!move_within(&allowed, &measured) && !move_within(&online, &measured) &&
	    !move_within(&allowed, &isolated))
		move_within(&online, &isolated);
}

int housekeeping_move(cpu_set_t *cpus, const struct manifest *manifest)
{
	if (!CPU_COUNT(cpus))
		move_aside(manifest);
	else if (sched_setaffinity(0, sizeof(*cpus), cpus))
		return fail(errno, "--housekeeping: none of these CPUs is online and allowed");
	sched_getaffinity(0, sizeof(*cpus), cpus);
	return 0;
}

int housekeeping_prioritize(int priority)
{
	struct sched_param param = { .sched_priority = priority };

	if (priority && sched_setscheduler(0, SCHED_FIFO, &param))
		return fail_errno(errno, "--priority %d", priority);
	return 0;
}

bool housekeeping_lock_memory(void)
{
	/*
	 * Pages are locked only once they are touched: --keep-last reserves far more than it
	 * usually needs.
	 */
	return !mlockall(MCL_CURRENT | MCL_ONFAULT);
}
