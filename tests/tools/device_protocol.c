// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: device_protocol CHECK
 *
 * Checks one part of the protocol on CPU 0's devices, which must have 64-record buffers and no
 * other user. The records are its own, so that it knows each of them.
 */
#include <errno.h>
#include <error.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <preen/device.h>
#include <preen/events.h>
#include <preen/record.h>

#include "base/common.h"

#define CPU_DEVICE "/dev/" FT_DEVICE_DIR "/" FT_CPU_DEVICE "0"
#define MSG_DEVICE "/dev/" FT_DEVICE_DIR "/" FT_MSG_DEVICE "0"
#define CAPACITY 64
#define SILENT_EVENT 77777UL
#define PATIENCE_MS 60000
#define SIZE ((ssize_t)sizeof(struct ft_record))

#define EXPECT(condition)                                                     \
	do {                                                                  \
		if (!(condition))                                             \
			error(1, errno, "line %d: %s", __LINE__, #condition); \
	} while (0)
#define EXPECT_ERROR(call, number) EXPECT((call) == -1 && errno == (number))

static struct ft_record got[2 * CAPACITY];

static int open_device(const char *path, int flags)
{
	int fd = open(path, O_RDWR | flags);

	EXPECT(fd >= 0);
	return fd;
}

static void put(int fd, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++) {
		struct ft_record record = {
			.stamp = ft_make_stamp(1000 + i, 42),
			.cpu = 99,
			.event = FT_LOCK,
			.flags = ft_make_flags(FT_TASK_REAL_TIME, 0),
		};

		EXPECT(write(fd, &record, SIZE) == SIZE);
	}
}

static void put_one(int fd)
{
	put(fd, 1);
}

static void disable(int fd)
{
	EXPECT(!ioctl(fd, FT_IOCTL_DISABLE, SILENT_EVENT));
}

static int open_enabled(int flags)
{
	int fd = open_device(CPU_DEVICE, flags);

	EXPECT(!ioctl(fd, FT_IOCTL_ENABLE, SILENT_EVENT));
	return fd;
}

/* By then the caller is most likely asleep; the result is the same if it is not. */
static void later(void (*action)(int fd), int fd)
{
	if (fork())
		return;
	usleep(100000);
	action(fd);
	exit(0);
}

static void check_reads(void)
{
	int fd = open_enabled(O_NONBLOCK);

	EXPECT_ERROR(read(fd, got, sizeof(got)), EAGAIN);
	put(fd, 3);
	EXPECT(read(fd, got, SIZE - 1) == 0);
	EXPECT_ERROR(read(fd, (void *)(size_t)getpagesize(), SIZE), EFAULT);
	EXPECT(read(fd, got, 2 * SIZE + 5) == 2 * SIZE);
	EXPECT(!ioctl(fd, FT_IOCTL_ENABLE, SILENT_EVENT));
	disable(fd);
	EXPECT(read(fd, got, sizeof(got)) == SIZE);
	EXPECT_ERROR(read(fd, got, sizeof(got)), EAGAIN);
	put(fd, 1);
	disable(fd);
	EXPECT(read(fd, got, sizeof(got)) == SIZE);
	EXPECT(read(fd, got, sizeof(got)) == 0);
}

static void check_blocking(void)
{
	int fd = open_enabled(0);

	later(put_one, fd);
	EXPECT(read(fd, got, sizeof(got)) == SIZE);
	later(disable, fd);
	EXPECT(read(fd, got, sizeof(got)) == 0);
}

static void check_writes(void)
{
	int fd = open_device(CPU_DEVICE, 0), msg = open_device(MSG_DEVICE, 0);

	put(fd, 2);
	EXPECT(read(fd, got, sizeof(got)) == 2 * SIZE);
	EXPECT(ft_time(&got[1]) == 1001 && ft_pid(&got[1]) == 42 && got[1].event == FT_LOCK);
	EXPECT(ft_task_type(&got[1]) == FT_TASK_REAL_TIME);
	EXPECT(got[1].cpu == 0 && got[1].seq == got[0].seq + 1);
	EXPECT_ERROR(write(fd, got, SIZE + 1), EINVAL);
	EXPECT_ERROR(write(msg, got, SIZE), EINVAL);
	EXPECT(!ioctl(msg, FT_IOCTL_CALIBRATE, 0));
	EXPECT_ERROR(ioctl(fd, FT_IOCTL_CALIBRATE, 0), ENOTTY);
}

static void check_overflow(void)
{
	int fd = open_device(CPU_DEVICE, 0);
	uint32_t first;

	put(fd, CAPACITY + 10);
	EXPECT(read(fd, got, sizeof(got)) == CAPACITY * SIZE);
	EXPECT(ft_time(&got[CAPACITY - 1]) == 1000 + CAPACITY - 1);
	first = got[0].seq;
	put(fd, 1);
	close(fd);
	fd = open_device(CPU_DEVICE, 0);
	put(fd, 1);
	EXPECT(read(fd, got, sizeof(got)) == SIZE);
	EXPECT(got[0].seq == first + CAPACITY + 11);
}

/* The rest is what the module adds. */

static void check_status(void)
{
	int fd = open_device(CPU_DEVICE, 0);
	int64_t before = clock_ns(CLOCK_MONOTONIC);
	struct ft_device_status status;

	EXPECT(!ioctl(fd, FT_IOCTL_STATUS, &status));
	EXPECT(status.capacity == CAPACITY && status.dropped == 0 && status.clock_hz);
	EXPECT(before <= (int64_t)status.monotonic_ns);
	EXPECT((int64_t)status.monotonic_ns <= clock_ns(CLOCK_MONOTONIC));
	EXPECT(status.events[FT_CXS / 8] >> FT_CXS % 8 & 1);
	EXPECT(!(status.events[FT_SCHED2 / 8] >> FT_SCHED2 % 8 & 1));
	put(fd, CAPACITY + 10);
	EXPECT(!ioctl(fd, FT_IOCTL_STATUS, &status) && status.dropped == 10);
	EXPECT_ERROR(write(fd, &(struct ft_record){ 0 }, SIZE), EINVAL);
}

static void check_poll(void)
{
	struct pollfd wanted = { .fd = open_enabled(0), .events = POLLIN };
	struct iovec room = { got, sizeof(got) };

	EXPECT(poll(&wanted, 1, 50) == 0);
	EXPECT_ERROR(preadv2(wanted.fd, &room, 1, -1, RWF_NOWAIT), EAGAIN);
	later(put_one, wanted.fd);
	EXPECT(poll(&wanted, 1, PATIENCE_MS) == 1);
	EXPECT(preadv2(wanted.fd, &room, 1, -1, RWF_NOWAIT) == SIZE);
	later(disable, wanted.fd);
	EXPECT(poll(&wanted, 1, PATIENCE_MS) == 1);
	EXPECT(read(wanted.fd, got, sizeof(got)) == 0);
}

static void check_epoll(void)
{
	struct epoll_event event = { .events = EPOLLIN | EPOLLET };
	int fd = open_enabled(O_NONBLOCK), set = epoll_create1(0);

	EXPECT(!epoll_ctl(set, EPOLL_CTL_ADD, fd, &event));
	for (int round = 0; round < 3; round++) {
		later(put_one, fd);
		EXPECT(epoll_wait(set, &event, 1, PATIENCE_MS) == 1);
		EXPECT(read(fd, got, sizeof(got)) == SIZE);
	}
}

static const struct {
	const char *name;
	void (*run)(void);
} checks[] = {
	{ "reads", check_reads },	{ "blocking", check_blocking }, { "writes", check_writes },
	{ "overflow", check_overflow }, { "status", check_status },	{ "poll", check_poll },
	{ "epoll", check_epoll },
};

int main(int argc, char **argv)
{
	cpu_set_t first;

	CPU_ZERO(&first);
	CPU_SET(0, &first);
	EXPECT(argc == 2 && !sched_setaffinity(0, sizeof(first), &first));
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		if (strcmp(argv[1], checks[i].name))
			continue;
		checks[i].run();
		for (int status; wait(&status) > 0;)
			EXPECT(status == 0);
		return 0;
	}
	error(2, 0, "no check %s", argv[1]);
}
