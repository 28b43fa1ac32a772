// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: robot [TROUBLE [PERIOD_US [EVERY]]]
 *
 * A control loop, `servo', for which a known trouble is planted in three jobs, EVERY jobs apart. It
 * prints the releases of those jobs. All real-time threads share the last CPU.
 */
#include <err.h>
#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/common.h"

#define TROUBLES 3
#define SERVO_PRIORITY 90
#define POLICY_DEADLINE 6
#define STORM_TIMERS 3000

/* A thread that acts once in each troubled job. */
struct helper {
	const char *name;
	int priority; /* 0 for an ordinary thread */
	void (*act)(int64_t release);
};

struct trouble {
	const char *name;
	void (*in_job)(int64_t release); /* what the servo does in a troubled job; optional */
	struct helper helpers[2];
	bool inherits; /* the mutex has priority inheritance */
	bool uses_timerfd, uses_deadline; /* how the servo waits; else by clock_nanosleep */
};

static int64_t period = 2 * NS_PER_MS, every = 100, epoch;
static pthread_mutex_t mutex;
static sem_t locked, contended;

static void must(bool succeeded, const char *what)
{
	if (!succeeded)
		err(1, "%s", what);
}

static struct timespec as_timespec(int64_t ns)
{
	return (struct timespec){ ns / NS_PER_S, ns % NS_PER_S };
}

static void sleep_until(int64_t time)
{
	struct timespec until = as_timespec(time);

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

static void spin_until(int64_t time)
{
	while (clock_ns(CLOCK_MONOTONIC) < time)
		;
}

static void work(int64_t ns)
{
	for (ns += clock_ns(CLOCK_THREAD_CPUTIME_ID); clock_ns(CLOCK_THREAD_CPUTIME_ID) < ns;)
		spin_until(clock_ns(CLOCK_MONOTONIC) + period / 200);
}

static void become(const char *name, int priority)
{
	cpu_set_t cpus;

	prctl(PR_SET_NAME, name);
	CPU_ZERO(&cpus);
	CPU_SET(sysconf(_SC_NPROCESSORS_ONLN) - 1, &cpus);
	must(!sched_setaffinity(0, sizeof(cpus), &cpus), "sched_setaffinity");
	must(!priority || !sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ priority }),
	     "sched_setscheduler");
}

static void reserve(int64_t runtime)
{
	struct {
		uint32_t size, policy;
		uint64_t flags;
		uint32_t nice, priority;
		uint64_t runtime, deadline, period;
	} attributes = { sizeof(attributes), POLICY_DEADLINE, 0, 0, 0, runtime, period, period };

	prctl(PR_SET_NAME, "servo");
	must(!syscall(SYS_sched_setattr, 0, &attributes, 0), "sched_setattr");
}

static void hog(int64_t release)
{
	sleep_until(release - period / 4);
	spin_until(MAX(release, clock_ns(CLOCK_MONOTONIC)) + period * 9 / 4);
}

static void overrun(int64_t release)
{
	work(period * 7 / 4);
}

static void hold_mutex(int64_t release)
{
	sleep_until(release - period / 4);
	pthread_mutex_lock(&mutex);
	sem_post(&locked);
	work(period / 2);
	/* However late the servo comes, it finds the mutex taken. */
	while (sem_trywait(&contended))
		;
	work(period / 2);
	pthread_mutex_unlock(&mutex);
}

static void take_mutex(int64_t release)
{
	sem_wait(&locked);
	sem_post(&contended);
	pthread_mutex_lock(&mutex);
	pthread_mutex_unlock(&mutex);
}

static void meddle(int64_t release)
{
	sleep_until(release + period / 8);
	work(period * 3 / 2);
}

/* Thousands of timers that are due together keep the timer interrupt of this CPU busy. */
static void set_storm(int64_t time)
{
	struct itimerspec due = { .it_value = as_timespec(time) };

	must(!setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 4 * STORM_TIMERS, 4 * STORM_TIMERS }),
	     "setrlimit");
	for (int i = 0; i < STORM_TIMERS; i++)
		must(!timerfd_settime(timerfd_create(CLOCK_MONOTONIC, 0), TFD_TIMER_ABSTIME, &due,
				      NULL),
		     "timerfd");
}

static void storm_in_job(int64_t release)
{
	set_storm(release + period / 2);
}

static void storm_before_job(int64_t release)
{
	set_storm(release - 1);
}

static void outlast_storm(int64_t release)
{
	spin_until(release + period / 2 + NS_PER_US);
}

/* Waits for a line on standard input. */
static void stall(int64_t release)
{
	fflush(stdout);
	getchar();
}

static const struct trouble troubles[] = {
	{ "hog", .helpers = { { "hog", SERVO_PRIORITY + 1, hog } } },
	{ "low-hog", .helpers = { { "hog", SERVO_PRIORITY - 1, hog } } },
	{ "low-hog-timerfd", .helpers = { { "hog", SERVO_PRIORITY - 1, hog } },
	  .uses_timerfd = true },
	{ "overrun", .in_job = overrun },
	{ "budget", overrun, .uses_deadline = true },
	{ "inversion", take_mutex,
	  .helpers = { { "logger", 10, hold_mutex }, { "planner", 50, meddle } } },
	{ "inheritance", take_mutex,
	  .helpers = { { "logger", 10, hold_mutex }, { "planner", 50, meddle } },
	  .inherits = true },
	{ "storm", outlast_storm, .helpers = { { "storm", 0, storm_in_job } } },
	{ "early-storm", .helpers = { { "storm", 0, storm_before_job } } },
	{ "stall", .in_job = stall },
};

static void *help(void *argument)
{
	const struct helper *helper = argument;

	become(helper->name, helper->priority);
	for (int i = 1; i <= TROUBLES; i++)
		helper->act(epoch + i * every * period);
	return NULL;
}

static void *serve(void *argument)
{
	const struct trouble *trouble = argument;
	int timer = timerfd_create(CLOCK_MONOTONIC, 0);
	uint64_t expiries;

	if (trouble->uses_deadline)
		reserve(period * 3 / 4);
	else
		become("servo", SERVO_PRIORITY);
	for (int64_t job = 1; job <= TROUBLES * every + 5; job++) {
		int64_t release = epoch + job * period;
		struct itimerspec due = { .it_value = as_timespec(release) };

		if (trouble->uses_deadline)
			sched_yield();
		else if (!trouble->uses_timerfd)
			sleep_until(release);
		else
			must(!timerfd_settime(timer, TFD_TIMER_ABSTIME, &due, NULL) &&
				     read(timer, &expiries, sizeof(expiries)) > 0,
			     "timerfd");
		if (job % every == 0)
			printf("%" PRId64 "\n", release);
		if (job % every == 0 && trouble->in_job)
			trouble->in_job(release);
		work(period / 8);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	const struct trouble *trouble = troubles;
	pthread_t threads[1 + ARRAY_SIZE(trouble->helpers)];
	pthread_mutexattr_t protocol;
	static char buffer[BUFSIZ];
	size_t count = 0;

	while (argc > 1 && strcmp(trouble->name, argv[1]) != 0)
		if (++trouble == troubles + ARRAY_SIZE(troubles))
			errx(2, "no such trouble: %s", argv[1]);
	period = argc > 2 ? strtol(argv[2], NULL, 10) * NS_PER_US : period;
	every = argc > 3 ? strtol(argv[3], NULL, 10) : every;
	if (period < NS_PER_US || every < 6)
		errx(2, "usage: robot [TROUBLE [PERIOD_US [EVERY]]], where EVERY is at least 6");
	setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
	pthread_mutexattr_init(&protocol);
	pthread_mutexattr_setprotocol(&protocol,
				      trouble->inherits ? PTHREAD_PRIO_INHERIT : PTHREAD_PRIO_NONE);
	pthread_mutex_init(&mutex, &protocol);
	sem_init(&locked, 0, 0);
	sem_init(&contended, 0, 0);
	epoch = clock_ns(CLOCK_MONOTONIC) + 50 * NS_PER_MS;
	must(!pthread_create(&threads[count++], NULL, serve, (void *)trouble), "pthread_create");
	for (size_t i = 0; i < ARRAY_SIZE(trouble->helpers) && trouble->helpers[i].name; i++)
		must(!pthread_create(&threads[count++], NULL, help, (void *)&trouble->helpers[i]),
		     "pthread_create");
	while (count--)
		pthread_join(threads[count], NULL);
	return 0;
}
