/* SPDX-License-Identifier: GPL-2.0-only */
/* The Feather-Trace call sites that are compiled into a kernel, a module or a program. */
#pragma once

#include <stdint.h>

#include "base/array.h"

struct call_site {
	uint64_t id;
	uint64_t address; /* in an object file or a module, the offset in its section */
	char *function; /* NULL without a symbol */
};

struct call_sites {
	ARRAY_OF(struct call_site) all; /* by id, then address */
};

/*
 * Reports its failures. The caller frees the array and its names either way. NULL in a build
 * without libelf.
 */
__attribute__((weak)) int elf_read_sites(struct call_sites *sites, const char *path);
