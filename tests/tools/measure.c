// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: measure SHELL-COMMAND
 * Runs it with its output discarded, and prints its wall time and CPU time in ms and the peak
 * memory of its largest process in MiB. The CPU time includes writing back what the command left
 * in the page cache of the current file system, and all that kernel threads did meanwhile.
 */
#include <err.h>
#include <fcntl.h>
#include <glob.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/common.h"
#include "base/files.h"

#define MAX_KERNEL_THREADS 16384
#define PF_KTHREAD 0x00200000

struct kernel_threads {
	size_t count;
	long pid[MAX_KERNEL_THREADS];
	int64_t run_ns[MAX_KERNEL_THREADS];
};

/* Zero for a thread that has gone. */
static int64_t run_time_ns(long pid)
{
	char path[64], line[128];

	snprintf(path, sizeof(path), "/proc/%ld/schedstat", pid);
	return read_first_line(path, line, sizeof(line)) ? 0 : strtoll(line, NULL, 10);
}

static bool is_kernel_thread(const char *stat_path)
{
	char line[256];
	const char *field;

	if (read_first_line(stat_path, line, sizeof(line)))
		return false;
	/* The flags are the seventh field after the name. */
	field = strrchr(line, ')');
	for (int i = 0; field && i < 7; i++)
		field = strchr(field + 1, ' ');
	return field && strtoul(field, NULL, 10) & PF_KTHREAD;
}

/* io_uring's workers are not among them: they count with their process. */
static void list_kernel_threads(struct kernel_threads *threads)
{
	glob_t tasks;

	if (glob("/proc/[0-9]*/stat", 0, NULL, &tasks))
		errx(1, "/proc lists no process");
	for (size_t i = 0; i < tasks.gl_pathc && threads->count < MAX_KERNEL_THREADS; i++)
		if (is_kernel_thread(tasks.gl_pathv[i]))
			threads->pid[threads->count++] =
				strtol(tasks.gl_pathv[i] + strlen("/proc/"), NULL, 10);
	globfree(&tasks);
}

static void read_run_times(struct kernel_threads *threads)
{
	for (size_t i = 0; i < threads->count; i++)
		threads->run_ns[i] = run_time_ns(threads->pid[i]);
}

static int64_t run_time_since(const struct kernel_threads *before, long pid)
{
	int64_t run_ns = run_time_ns(pid);

	for (size_t i = 0; i < before->count; i++)
		if (before->pid[i] == pid)
			return MAX(0, run_ns - before->run_ns[i]);
	return run_ns;
}

static int64_t kernel_time_since(const struct kernel_threads *before)
{
	static struct kernel_threads now;
	int64_t total = 0;

	list_kernel_threads(&now);
	for (size_t i = 0; i < now.count; i++)
		total += run_time_since(before, now.pid[i]);
	return total;
}

/* Returns the CPU time that it took this process. */
static int64_t write_back(void)
{
	int64_t start = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	int fd = open(".", O_RDONLY);

	if (fd < 0 || syncfs(fd))
		err(1, "syncfs");
	close(fd);
	return clock_ns(CLOCK_PROCESS_CPUTIME_ID) - start;
}

static void run(const char *command, struct rusage *usage)
{
	pid_t child = fork();
	int status;

	if (child == 0) {
		if (freopen("/dev/null", "w", stdout))
			execl("/bin/sh", "sh", "-ec", command, NULL);
		err(1, "/bin/sh");
	}
	if (child < 0 || wait4(child, &status, 0, usage) < 0)
		err(1, "%s", command);
	if (status)
		errx(1, "failed: %s", command);
}

static int64_t timeval_ns(struct timeval time)
{
	return time.tv_sec * NS_PER_S + time.tv_usec * NS_PER_US;
}

int main(int argc, char **argv)
{
	static struct kernel_threads before;
	int64_t start, wall_ns, cpu_ns;
	struct rusage usage;

	if (argc != 2)
		errx(2, "usage: measure SHELL-COMMAND");
	write_back();
	list_kernel_threads(&before);
	read_run_times(&before);
	start = clock_ns(CLOCK_MONOTONIC);
	run(argv[1], &usage);
	wall_ns = clock_ns(CLOCK_MONOTONIC) - start;
	cpu_ns = timeval_ns(usage.ru_utime) + timeval_ns(usage.ru_stime) + write_back();
	cpu_ns += kernel_time_since(&before);
	printf("%.3f %.3f %.1f\n", (double)wall_ns / NS_PER_MS, (double)cpu_ns / NS_PER_MS,
	       (double)usage.ru_maxrss / KIB);
	return 0;
}
