// SPDX-License-Identifier: GPL-2.0-only
/*
 * pingpong ROUNDS: two processes, which rename themselves ping and pong, pass a byte to and fro.
 * Prints "PID VOLUNTARY INVOLUNTARY" for each: the kernel's counts of all the times that it left
 * a CPU, the last one included.
 */
#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "base/units.h"

static pid_t start_player(const char *name, int in, int out, uint64_t rounds, bool serves)
{
	pid_t pid = fork();
	char ball = 0;

	if (pid < 0)
		err(1, "fork");
	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_NAME, name);
	while (rounds--)
		if ((serves && write(out, &ball, 1) != 1) || read(in, &ball, 1) != 1 ||
		    (!serves && write(out, &ball, 1) != 1))
			err(1, "%s", name);
	_exit(0);
}

/* A process is a zombie a little before its last switch. This file waits for that switch. */
static void wait_for_last_switch(pid_t pid)
{
	char path[64], line[256];
	siginfo_t info;

	if (waitid(P_PID, pid, &info, WEXITED | WNOWAIT) || info.si_status)
		errx(1, "a player failed");
	snprintf(path, sizeof(path), "/proc/%d/syscall", pid);
	do
		usleep(1000);
	while (!read_first_line(path, line, sizeof(line)) && !strcmp(line, "running"));
}

static void print_switches(pid_t pid)
{
	char path[64], line[4096];
	FILE *status;

	snprintf(path, sizeof(path), "/proc/%d/status", pid);
	status = fopen(path, "r");
	if (!status)
		err(1, "%s", path);
	printf("%d", pid);
	while (fgets(line, sizeof(line), status))
		if (strstr(line, "voluntary_ctxt_switches:"))
			printf(" %llu", strtoull(strchr(line, ':') + 1, NULL, 10));
	putchar('\n');
	fclose(status);
}

int main(int argc, char **argv)
{
	int there[2], back[2];
	pid_t players[2];
	uint64_t rounds;

	if (argc != 2 || parse_count(argv[1], UINT64_MAX, &rounds))
		errx(2, "usage: pingpong ROUNDS");
	if (pipe(there) || pipe(back))
		err(1, "pipe");
	players[0] = start_player("ping", back[0], there[1], rounds, true);
	players[1] = start_player("pong", there[0], back[1], rounds, false);
	for (int i = 0; i < 2; i++) {
		wait_for_last_switch(players[i]);
		print_switches(players[i]);
		waitpid(players[i], NULL, 0);
	}
	return 0;
}
