// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/message.h"
#include "record/device.h"
#include "record/housekeeping.h"

#define GUARD_US 1000

int device_open(const char *path)
{
	return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
}

bool device_status(int fd, struct ft_device_status *status)
{
	status->capacity = 0;
	return !ioctl(fd, FT_IOCTL_STATUS, status) && status->capacity;
}

double device_probe_cost(int fd)
{
	__u64 ps = 0;

	return ioctl(fd, FT_IOCTL_PROBE_COST, &ps) ? 0 : (double)ps / 1000;
}

static void interrupt(int number)
{
}

ssize_t device_read_guarded(int fd, void *data, size_t size)
{
	/* It repeats, in case it first fires before the read has begun. */
	const struct itimerval guard = { { 0, GUARD_US }, { 0, GUARD_US } }, off = { { 0 }, { 0 } };
	const struct sigaction action = { .sa_handler = interrupt };
	sigset_t alarm_only;
	ssize_t got;

	sigemptyset(&alarm_only);
	sigaddset(&alarm_only, SIGALRM);
	sigaction(SIGALRM, &action, NULL);
	pthread_sigmask(SIG_UNBLOCK, &alarm_only, NULL);
	setitimer(ITIMER_REAL, &guard, NULL);
	got = read(fd, data, size);
	got = got < 0 ? -errno : got;
	setitimer(ITIMER_REAL, &off, NULL);
	return got;
}

int device_calibrate(int fd, const char *path)
{
	cpu_set_t usual;
	int err = 0;

	sched_getaffinity(0, sizeof(usual), &usual);
	for (int cpu = 0; cpu < CPU_SETSIZE && !err; cpu++)
		if (move_to_cpu(cpu) && ioctl(fd, FT_IOCTL_CALIBRATE, 0))
			err = fail_errno(errno, "%s: cannot calibrate from CPU %d", path, cpu);
	sched_setaffinity(0, sizeof(usual), &usual);
	return err;
}
