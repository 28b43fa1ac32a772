// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <unistd.h>

#include "base/mapping.h"
#include "base/message.h"

struct mapping {
	LIST_ENTRY(mapping) link;
	void *bytes;
	size_t size;
	char path[];
};

/* The open mappings are listed so that a fault can be traced to its file. */
static LIST_HEAD(, mapping) mappings;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct mapping *find(const void *address)
{
	struct mapping *mapping = LIST_FIRST(&mappings);

	while (mapping && (uintptr_t)address - (uintptr_t)mapping->bytes >= mapping->size)
		mapping = LIST_NEXT(mapping, link);
	return mapping;
}

/*
 * Handles SIGBUS. Taking the lock is safe here, because the signal comes from reading a mapped
 * byte, which no thread does while it holds the lock.
 */
static void report_fault(int number, siginfo_t *info, void *context)
{
	const struct mapping *mapping;

	pthread_mutex_lock(&lock);
	mapping = find(info->si_addr);
	if (mapping) {
		note("%s: became shorter, or could not be read", mapping->path);
		_exit(EXIT_FAILURE);
	}
	signal(SIGBUS, SIG_DFL);
	raise(SIGBUS);
}

const void *mapping_open(int fd, uint64_t offset, size_t size, const char *path)
{
	const struct sigaction action = { .sa_sigaction = report_fault, .sa_flags = SA_SIGINFO };
	struct mapping *mapping = malloc(sizeof(*mapping) + strlen(path) + 1);
	/* Some FUSE file systems refuse a shared mapping. */
	void *bytes =
		mapping ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, (off_t)offset) : MAP_FAILED;

	if (bytes == MAP_FAILED) {
		fail_errno(errno, "%s", path);
		free(mapping);
		return NULL;
	}
	mapping->bytes = bytes;
	mapping->size = size;
	memcpy(mapping->path, path, strlen(path) + 1);
	sigaction(SIGBUS, &action, NULL);
	pthread_mutex_lock(&lock);
	LIST_INSERT_HEAD(&mappings, mapping, link);
	pthread_mutex_unlock(&lock);
	return bytes;
}

void mapping_close(const void *bytes)
{
	struct mapping *mapping;

	pthread_mutex_lock(&lock);
	mapping = find(bytes);
	LIST_REMOVE(mapping, link);
	pthread_mutex_unlock(&lock);
	munmap(mapping->bytes, mapping->size);
	free(mapping);
}
