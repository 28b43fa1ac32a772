// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/files.h"

ssize_t read_fully(int fd, void *data, size_t size, off_t offset)
{
	size_t done = 0;

	while (done < size) {
		char *rest = (char *)data + done;
		ssize_t got = offset == FILE_POSITION ?
				      read(fd, rest, size - done) :
				      pread(fd, rest, size - done, offset + (off_t)done);

		if (got == 0)
			break;
		if (got > 0)
			done += got;
		else if (errno != EINTR)
			return -errno;
	}
	return (ssize_t)done;
}

int write_fully(int fd, const void *data, size_t size, off_t offset)
{
	size_t done = 0;

	while (done < size) {
		const char *rest = (const char *)data + done;
		ssize_t put = offset == FILE_POSITION ?
				      write(fd, rest, size - done) :
				      pwrite(fd, rest, size - done, offset + (off_t)done);

		if (put == 0)
			return -EIO;
		if (put > 0)
			done += put;
		else if (errno != EINTR)
			return -errno;
	}
	return 0;
}

int read_first_line(const char *path, char *line, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t got;

	if (fd < 0)
		return -errno;
	got = read_fully(fd, line, size - 1, FILE_POSITION);
	close(fd);
	if (got < 0)
		return (int)got;
	line[got] = '\0';
	line[strcspn(line, "\n")] = '\0';
	return 0;
}

uint64_t allow_many_files(void)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
	return limit.rlim_max;
}
