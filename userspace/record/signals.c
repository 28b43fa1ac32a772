// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <signal.h>

#include "base/common.h"
#include "record/signals.h"

static const int caught[] = { SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGCHLD, SIGIO };

static volatile sig_atomic_t stop_request, child_changed, input_changed, any_came;
static bool interrupt_kills;
static void (*tidy_up)(void);

/* Does what the signal does by default, and so returns only from a suspension. */
static void leave(int number)
{
	struct sigaction by_default = { .sa_handler = SIG_DFL }, ours;
	int saved_errno = errno;
	sigset_t only;

	if (tidy_up)
		tidy_up();
	sigemptyset(&only);
	sigaddset(&only, number);
	sigaction(number, &by_default, &ours);
	pthread_sigmask(SIG_UNBLOCK, &only, NULL);
	raise(number);
	sigaction(number, &ours, NULL);
	errno = saved_errno;
}

static void on_stop_signal(int number)
{
	static int64_t first_at;

	if (!stop_request) {
		stop_request = number;
		first_at = clock_ns(CLOCK_MONOTONIC);
	} else if (number == SIGINT && interrupt_kills &&
		   clock_ns(CLOCK_MONOTONIC) - first_at > NS_PER_S) {
		/* Anything sooner is the same request again: timeout and sudo send two. */
		leave(SIGINT);
	}
}

static void on_signal(int number)
{
	if (number == SIGCHLD)
		child_changed = true;
	else if (number == SIGIO)
		input_changed = true;
	else
		on_stop_signal(number);
	any_came = true;
}

static void fill_caught(sigset_t *set)
{
	sigemptyset(set);
	for (size_t i = 0; i < ARRAY_SIZE(caught); i++)
		sigaddset(set, caught[i]);
}

static bool is_ignored(int number)
{
	struct sigaction old;

	return !sigaction(number, NULL, &old) && old.sa_handler == SIG_IGN;
}

void signals_before_leaving(void (*tidy)(void))
{
	const struct sigaction action = { .sa_handler = leave, .sa_flags = SA_RESTART };

	tidy_up = tidy;
	if (!is_ignored(SIGTSTP))
		sigaction(SIGTSTP, &action, NULL);
	if (!is_ignored(SIGQUIT))
		sigaction(SIGQUIT, &action, NULL);
}

void signals_catch(bool second_interrupt_kills)
{
	struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART };

	interrupt_kills = second_interrupt_kills;
	fill_caught(&action.sa_mask);
	/* Under nohup, SIGHUP stays ignored. */
	for (size_t i = 0; i < ARRAY_SIZE(caught); i++)
		if (caught[i] != SIGHUP || !is_ignored(SIGHUP))
			sigaction(caught[i], &action, NULL);
	pthread_sigmask(SIG_UNBLOCK, &action.sa_mask, NULL);
	/* A closed pipe on stderr must not end a recording, and one on stdout is a write error. */
	signal(SIGPIPE, SIG_IGN);
}

int signals_stop_request(void)
{
	return stop_request;
}

static bool take(volatile sig_atomic_t *flag)
{
	if (!*flag)
		return false;
	*flag = false;
	return true;
}

bool signals_take_child(void)
{
	return take(&child_changed);
}

bool signals_take_input(void)
{
	return take(&input_changed);
}

int signals_wait(struct engine *engine, int64_t ns, bool for_write)
{
	sigset_t held, usual;
	int err = 0;

	fill_caught(&held);
	pthread_sigmask(SIG_BLOCK, &held, &usual);
	if (!any_came)
		err = engine->ops->wait(engine, ns, &usual, for_write);
	any_came = false;
	pthread_sigmask(SIG_SETMASK, &usual, NULL);
	return err;
}

int start_deaf_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
	pthread_attr_t attributes;
	sigset_t all, usual;
	int err;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &usual);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 256 * KIB);
	err = pthread_create(thread, &attributes, run, argument);
	pthread_attr_destroy(&attributes);
	pthread_sigmask(SIG_SETMASK, &usual, NULL);
	return -err;
}
