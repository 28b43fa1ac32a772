// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/mapping.h"
#include "base/message.h"

/* SIGBUS goes to the thread that read the byte, so its own mappings tell the file. */
static _Thread_local const struct mapping *innermost;

static void report_fault(int number, siginfo_t *info, void *context)
{
	for (const struct mapping *mapping = innermost; mapping; mapping = mapping->outer) {
		if ((uintptr_t)info->si_addr - (uintptr_t)mapping->bytes < mapping->size) {
			note("%s: became shorter, or could not be read", mapping->path);
			_exit(EXIT_FAILURE);
		}
	}
	signal(SIGBUS, SIG_DFL);
	raise(SIGBUS);
}

int mapping_open(struct mapping *mapping, int fd, uint64_t offset, size_t size, const char *path)
{
	const struct sigaction action = { .sa_sigaction = report_fault, .sa_flags = SA_SIGINFO };
	/*
	 * Some FUSE file systems refuse a shared mapping. All pages are entered now, since a
	 * prefetch does nothing for one that is not.
	 */
	void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, (off_t)offset);

	if (bytes == MAP_FAILED)
		return fail_errno(errno, "%s", path);
	*mapping = (struct mapping){ bytes, size, path, innermost };
	innermost = mapping;
	sigaction(SIGBUS, &action, NULL);
	return 0;
}

void mapping_close(const struct mapping *mapping)
{
	innermost = mapping->outer;
	munmap((void *)mapping->bytes, mapping->size);
}
