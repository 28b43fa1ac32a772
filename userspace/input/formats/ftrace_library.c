// SPDX-License-Identifier: GPL-2.0-only
#include <dlfcn.h>

#include "input/formats/ftrace_library.h"

struct libtrace libtrace;

bool libtrace_load(void)
{
	/* dlsym() also searches what the library needs, which is libtraceevent. */
	void *library = dlopen("libtracecmd.so.1", RTLD_LAZY);
	bool is_whole = library;

#define LOOK_UP(name) is_whole = is_whole && (libtrace.name = dlsym(library, #name));
	LIBTRACE_FUNCTIONS(LOOK_UP)
	return is_whole;
}
