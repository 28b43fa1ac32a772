// SPDX-License-Identifier: GPL-2.0-only
/* yield_storm DURATION: on each CPU that it may use, two processes only yield to each other. */
#include <err.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/common.h"
#include "base/units.h"

static void start_yielder(int cpu, int64_t ns)
{
	struct itimerval life = { .it_value = { ns / NS_PER_S, ns % NS_PER_S / NS_PER_US + 1 } };
	pid_t pid = fork();
	cpu_set_t only;

	if (pid < 0)
		err(1, "fork");
	if (pid)
		return;
	CPU_ZERO(&only);
	CPU_SET(cpu, &only);
	if (sched_setaffinity(0, sizeof(only), &only) || setitimer(ITIMER_REAL, &life, NULL))
		err(1, "CPU %d", cpu);
	for (;;)
		sched_yield();
}

int main(int argc, char **argv)
{
	cpu_set_t cpus;
	int64_t ns;
	int status;

	if (argc != 2 || parse_duration(argv[1], &ns))
		errx(2, "usage: yield_storm DURATION");
	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		err(1, "sched_getaffinity");
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		for (int i = 0; i < 2 && CPU_ISSET(cpu, &cpus); i++)
			start_yielder(cpu, ns);
	while (wait(&status) > 0)
		if (!WIFSIGNALED(status) || WTERMSIG(status) != SIGALRM)
			return 1;
	return 0;
}
