// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/common.h"
#include "base/files.h"
#include "base/message.h"
#include "record/signals.h"
#include "record/workload.h"

#define POLL_MS 100
#define INTERRUPT_GRACE_MS 1000
#define TERMINATE_GRACE_MS 5000

__attribute__((noreturn)) static void await_start(int socket, char *const *argv)
{
	char go;
	int err;

	if (read_fully(socket, &go, 1, FILE_POSITION) == 1) {
		execvp(argv[0], argv);
		err = errno;
		write_fully(socket, &err, sizeof(err), FILE_POSITION);
	}
	_exit(127);
}

int workload_prepare(struct workload *workload, char *const *argv)
{
	int sockets[2], err;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets))
		return fail_errno(errno, "cannot run %s", argv[0]);
	*workload = (struct workload){ .name = argv[0], .socket = sockets[0] };
	family_begin(&workload->family);
	workload->pid = fork();
	if (workload->pid == 0) {
		close(sockets[0]);
		await_start(sockets[1], argv);
	}
	err = workload->pid < 0 ? fail_errno(errno, "cannot run %s", argv[0]) : 0;
	close(sockets[1]);
	if (err) {
		close(sockets[0]);
		workload->pid = 0;
	}
	return err;
}

void workload_start(struct workload *workload)
{
	if (workload->pid)
		send(workload->socket, "", 1, MSG_NOSIGNAL);
}

bool workload_has_ended(struct workload *workload)
{
	pid_t ended = 0;
	int status = 0;

	if (!workload->pid)
		return true;
	/* Orphans that we have adopted are reaped on the way. */
	while (ended != workload->pid) {
		ended = waitpid(workload->family.adopts ? -1 : workload->pid, &status, WNOHANG);
		if (!ended)
			return false;
		if (ended < 0)
			break;
	}
	workload->pid = 0;
	if (!workload->ended_by_us)
		workload->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	if (recv(workload->socket, &workload->exec_error, sizeof(int), MSG_DONTWAIT) > 0)
		fail_errno(workload->exec_error, "cannot run %s", workload->name);
	close(workload->socket);
	return true;
}

void workload_terminate(struct workload *workload)
{
	/* What a command leaves behind when it ends by itself is meant to stay. */
	if (workload->is_ending || !workload->name ||
	    (workload_has_ended(workload) && !signals_stop_request()))
		return;
	workload->is_ending = true;
	family_update(&workload->family, workload->pid);
	if (workload->pid) {
		workload->ended_by_us = true;
		kill(workload->pid, SIGTERM);
		kill(workload->pid, SIGCONT);
		/*
		 * If it still waits to start, it may ignore the signal, but ends with the socket.
		 */
		shutdown(workload->socket, SHUT_WR);
	}
	family_ask_to_end(&workload->family);
}

static bool all_have_ended(struct workload *workload)
{
	bool has_ended = workload_has_ended(workload);

	if (!workload->is_ending)
		return has_ended;
	family_update(&workload->family, workload->pid);
	/* Until then, a new process may be part of how the command tidies up. */
	if (has_ended)
		family_ask_to_end(&workload->family);
	return has_ended && !workload->family.members.count;
}

/* SIGCHLD cuts a sleep short. */
static bool await_end(struct workload *workload, int ms)
{
	int64_t end = clock_ns(CLOCK_MONOTONIC) + ms * NS_PER_MS;

	while (!all_have_ended(workload)) {
		if (clock_ns(CLOCK_MONOTONIC) >= end)
			return false;
		poll(NULL, 0, POLL_MS);
	}
	return true;
}

static void kill_all(struct workload *workload)
{
	note("%s%s did not end on SIGTERM; killing it", workload->pid ? "" : "a child of ",
	     workload->name);
	for (int ms = 0; ms < TERMINATE_GRACE_MS; ms += POLL_MS) {
		if (workload->pid)
			kill(workload->pid, SIGKILL);
		family_kill(&workload->family);
		if (await_end(workload, POLL_MS))
			return;
	}
}

void workload_finish(struct workload *workload, bool patient)
{
	while (patient && !signals_stop_request() && !workload_has_ended(workload))
		await_end(workload, POLL_MS);
	/* Ctrl-C reached it too, and it may be printing its results. */
	if (signals_stop_request() == SIGINT)
		await_end(workload, INTERRUPT_GRACE_MS);
	workload_terminate(workload);
	if (!await_end(workload, TERMINATE_GRACE_MS))
		kill_all(workload);
	free(workload->family.members.items);
}
