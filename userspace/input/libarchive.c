// SPDX-License-Identifier: GPL-2.0-only
#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>

#include "base/message.h"
#include "input/libarchive.h"

/* Every release 3.x has this name. */
#define LIBRARY_NAME "libarchive.so.13"

struct libarchive libarchive;

int libarchive_load(const char *path)
{
	void *library = dlopen(LIBRARY_NAME, RTLD_LAZY);
	bool is_whole = library;

#define LOOK_UP(name) is_whole = is_whole && (libarchive.name = dlsym(library, "archive_" #name));
	LIBARCHIVE_FUNCTIONS(LOOK_UP)
	return is_whole ? 0 : fail(ELIBACC, "%s: cannot be unpacked: %s", path, dlerror());
}
