// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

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
	*workload = (struct workload){ .name = argv[0], .pid = fork(), .socket = sockets[0] };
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
	int status = 0;

	if (!workload->pid || !waitpid(workload->pid, &status, WNOHANG))
		return !workload->pid;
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
	if (workload_has_ended(workload) || workload->ended_by_us)
		return;
	workload->ended_by_us = true;
	kill(workload->pid, SIGTERM);
	kill(workload->pid, SIGCONT);
	/* A child that still waits to start may ignore the signal, but ends when the socket does.
	 */
	shutdown(workload->socket, SHUT_WR);
}

/* SIGCHLD cuts each sleep short. */
static void await_end(struct workload *workload, int ms)
{
	for (; ms > 0 && !workload_has_ended(workload); ms -= POLL_MS)
		poll(NULL, 0, POLL_MS);
}

void workload_finish(struct workload *workload, bool patient)
{
	while (patient && !signals_stop_request() && !workload_has_ended(workload))
		await_end(workload, POLL_MS);
	/* Ctrl-C reached it too, and it may be printing its results. */
	if (signals_stop_request() == SIGINT)
		await_end(workload, INTERRUPT_GRACE_MS);
	workload_terminate(workload);
	await_end(workload, TERMINATE_GRACE_MS);
	if (workload_has_ended(workload))
		return;
	note("%s did not end on SIGTERM; killing it", workload->name);
	kill(workload->pid, SIGKILL);
	await_end(workload, TERMINATE_GRACE_MS);
}
