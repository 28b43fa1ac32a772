// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: rt_workload PERIOD_US JOBS [THREAD...]
 *
 * Runs a real-time thread for each way of being released, or only those named, and prints what each
 * saw of its own jobs, as CSV in ns. A period of 0 means that the thread has no exact one. Every
 * thread but `relative' and `woken' overruns now and then. Two share a mutex, and one migrates.
 */
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/common.h"

#define MAX_JOBS 4096
#define OVERRUN_EVERY 16
#define POLICY_DEADLINE 6

struct logged_job {
	int64_t release, start, end;
	int64_t skipped; /* expiries after its own */
};

struct worker {
	const char *name;
	/* Waits, and fills in the release and the skipped expiries. */
	void (*wait)(struct worker *worker, struct logged_job *job);
	int priority; /* 0 for SCHED_DEADLINE */
	bool is_exact, is_chosen;
	int fd, pid, count;
	int64_t next;
	timer_t timer;
	pthread_t thread;
	struct logged_job *jobs;
};

static int64_t period;
static int job_count;
static pthread_mutex_t shared = PTHREAD_MUTEX_INITIALIZER;
static sem_t wanted, posted;
static int64_t posted_at;

static void must(bool succeeded, const char *what)
{
	if (succeeded)
		return;
	perror(what);
	exit(1);
}

static int64_t now(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

static struct timespec as_timespec(int64_t ns)
{
	return (struct timespec){ ns / NS_PER_S, ns % NS_PER_S };
}

static void spin_until(int64_t time)
{
	while (now() < time)
		;
}

static void wait_absolute(struct worker *worker, struct logged_job *job)
{
	struct timespec until = as_timespec(worker->next);

	must(!clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL), "clock_nanosleep");
	job->release = worker->next;
	worker->next += period;
}

static void wait_relative(struct worker *worker, struct logged_job *job)
{
	struct timespec length = as_timespec(period);

	job->release = now() + period;
	must(!nanosleep(&length, NULL), "nanosleep");
}

static void wait_timeout(struct worker *worker, struct logged_job *job)
{
	struct timespec until = as_timespec(worker->next);
	sem_t never;

	sem_init(&never, 0, 0);
	must(sem_clockwait(&never, CLOCK_MONOTONIC, &until) && errno == ETIMEDOUT, "sem_clockwait");
	job->release = worker->next;
	worker->next += period;
}

static struct itimerspec periodic(const struct worker *worker)
{
	return (struct itimerspec){ as_timespec(period), as_timespec(worker->next) };
}

static void take_expiries(struct worker *worker, struct logged_job *job, int64_t count)
{
	job->release = worker->next;
	job->skipped = count - 1;
	worker->next += count * period;
}

static void wait_timerfd(struct worker *worker, struct logged_job *job)
{
	struct itimerspec times = periodic(worker);
	uint64_t count;

	if (!worker->count) {
		worker->fd = timerfd_create(CLOCK_MONOTONIC, 0);
		must(!timerfd_settime(worker->fd, TFD_TIMER_ABSTIME, &times, NULL), "timerfd");
	}
	if (worker->count % 2)
		must(poll(&(struct pollfd){ worker->fd, POLLIN, 0 }, 1, -1) == 1, "poll");
	must(read(worker->fd, &count, sizeof(count)) == sizeof(count), "read");
	take_expiries(worker, job, (int64_t)count);
}

static void wait_posix(struct worker *worker, struct logged_job *job)
{
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGRTMIN };
	struct itimerspec times = periodic(worker);
	siginfo_t signal;
	sigset_t set;

	if (!worker->count) {
		must(!timer_create(CLOCK_MONOTONIC, &event, &worker->timer), "timer_create");
		must(!timer_settime(worker->timer, TIMER_ABSTIME, &times, NULL), "timer_settime");
	}
	sigemptyset(&set);
	sigaddset(&set, SIGRTMIN);
	must(sigwaitinfo(&set, &signal) == SIGRTMIN, "sigwaitinfo");
	take_expiries(worker, job, 1 + signal.si_overrun);
}

/* A thread cannot see when it was replenished. */
static void wait_yield(struct worker *worker, struct logged_job *job)
{
	sched_yield();
}

static void wait_woken(struct worker *worker, struct logged_job *job)
{
	sem_post(&wanted);
	sem_wait(&posted);
	job->release = posted_at;
}

static struct worker workers[] = {
	{ .name = "absolute", .wait = wait_absolute, .priority = 16, .is_exact = true },
	{ .name = "relative", .wait = wait_relative, .priority = 15 },
	{ .name = "timeout", .wait = wait_timeout, .priority = 14, .is_exact = true },
	{ .name = "timerfd", .wait = wait_timerfd, .priority = 13, .is_exact = true },
	{ .name = "posix", .wait = wait_posix, .priority = 12, .is_exact = true },
	{ .name = "yield", .wait = wait_yield, .is_exact = true },
	{ .name = "woken", .wait = wait_woken, .priority = 17 },
};

static void become_real_time(const struct worker *worker)
{
	struct {
		uint32_t size, policy;
		uint64_t flags;
		uint32_t nice, priority;
		uint64_t runtime, deadline, period;
	} attributes = { .size = sizeof(attributes), .priority = worker->priority };

	attributes.policy = worker->wait == wait_relative ? SCHED_RR : SCHED_FIFO;
	if (!worker->priority) {
		attributes.policy = POLICY_DEADLINE;
		attributes.runtime = period / 4;
		attributes.deadline = period * 3 / 4;
		attributes.period = period;
	}
	must(!syscall(SYS_sched_setattr, 0, &attributes, 0), "sched_setattr");
}

static void move_on(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET((sched_getcpu() + 1) % sysconf(_SC_NPROCESSORS_ONLN), &cpus);
	must(!sched_setaffinity(0, sizeof(cpus), &cpus), "sched_setaffinity");
}

static void work(const struct worker *worker, const struct logged_job *job)
{
	bool locks = worker->wait == wait_absolute || worker->wait == wait_timerfd;
	bool can_skip = worker->wait == wait_timerfd || worker->wait == wait_posix;
	int turn = (worker->count + (int)(worker - workers) * 3) % OVERRUN_EVERY;

	if (locks)
		pthread_mutex_lock(&shared);
	spin_until(job->start + period / 50);
	if (locks)
		pthread_mutex_unlock(&shared);
	if (worker->wait == wait_timeout && worker->count % 2)
		move_on();
	/* A periodic timer then skips an expiry, and SCHED_DEADLINE runs out of budget. */
	if (worker->is_exact && turn == OVERRUN_EVERY - 1 && worker->count + 1 < job_count)
		spin_until(job->start + period * (can_skip ? 9 : 5) / 4);
}

static void *run(void *argument)
{
	struct worker *worker = argument;

	worker->pid = (int)syscall(SYS_gettid);
	prctl(PR_SET_NAME, worker->name);
	become_real_time(worker);
	for (; worker->count < job_count; worker->count++) {
		struct logged_job *job = &worker->jobs[worker->count];

		worker->wait(worker, job);
		job->start = now();
		work(worker, job);
		job->end = now();
	}
	return NULL;
}

static bool is_asleep(int pid)
{
	char path[64], state = 0;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/self/task/%d/stat", pid);
	file = fopen(path, "re");
	must(file && fscanf(file, "%*s %*s %c", &state) == 1, path);
	fclose(file);
	return state == 'S';
}

/* Only a thread that sleeps can be woken. */
static void keep_waking(const struct worker *worker)
{
	for (int i = 0; i < job_count; i++) {
		sem_wait(&wanted);
		do
			usleep(period / NS_PER_US);
		while (!is_asleep(worker->pid));
		posted_at = now();
		sem_post(&posted);
	}
}

static void print_jobs(const struct worker *worker)
{
	for (const struct logged_job *job = worker->jobs; job < worker->jobs + worker->count; job++)
		printf("%s,%d,%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 "\n",
		       worker->name, worker->pid, worker->is_exact ? period : 0, job->release,
		       job->start, job->end, job->skipped);
}

int main(int argc, char **argv)
{
	struct worker *worker, *end = workers + ARRAY_SIZE(workers);
	static struct logged_job logs[ARRAY_SIZE(workers)][MAX_JOBS];
	int64_t first_release;
	sigset_t set;

	errno = EINVAL;
	must(argc >= 3, "usage: rt_workload PERIOD_US JOBS [THREAD...]");
	period = strtol(argv[1], NULL, 10) * NS_PER_US;
	job_count = (int)strtol(argv[2], NULL, 10);
	must(period > 0 && job_count > 0 && job_count <= MAX_JOBS, "PERIOD_US or JOBS");
	sigemptyset(&set);
	sigaddset(&set, SIGRTMIN);
	pthread_sigmask(SIG_BLOCK, &set, NULL);
	sem_init(&wanted, 0, 0);
	sem_init(&posted, 0, 0);
	memset(logs, 0, sizeof(logs));
	first_release = now() + 5 * period;
	for (worker = workers; worker < end; worker++) {
		worker->is_chosen = argc == 3;
		for (int i = 3; i < argc; i++)
			worker->is_chosen |= !strcmp(argv[i], worker->name);
		worker->jobs = logs[worker - workers];
		worker->next = first_release;
		if (worker->is_chosen)
			must(!pthread_create(&worker->thread, NULL, run, worker), "pthread_create");
	}
	if (end[-1].is_chosen)
		keep_waking(&end[-1]);
	for (worker = workers; worker < end; worker++)
		if (worker->is_chosen)
			pthread_join(worker->thread, NULL);
	puts("name,pid,period,release,start,end,skipped");
	for (worker = workers; worker < end; worker++)
		print_jobs(worker);
	return 0;
}
