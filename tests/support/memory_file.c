// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/files.h"
#include "support/memory_file.h"

struct memory_file memory_file_of(const void *data, size_t size)
{
	struct memory_file file = { .fd = memfd_create("test", MFD_CLOEXEC) };

	if (file.fd < 0 || write_fully(file.fd, data, size, 0))
		abort();
	snprintf(file.path, sizeof(file.path), "/proc/self/fd/%d", file.fd);
	return file;
}
