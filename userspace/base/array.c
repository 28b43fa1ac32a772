// SPDX-License-Identifier: GPL-2.0-only
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/array.h"
#include "base/common.h"
#include "base/message.h"

/* Filling a large array is otherwise mostly page faults. */
static void ask_for_huge_pages(char *block)
{
	size_t into_page = (uintptr_t)block % (size_t)getpagesize();

	madvise(block - into_page, malloc_usable_size(block) + into_page, MADV_HUGEPAGE);
}

int array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
	size_t count = MAX(wanted, *capacity + *capacity / 2 + 16);
	void *block;

	memcpy(&block, items, sizeof(block));
	block = count <= SIZE_MAX / item_size ? realloc(block, count * item_size) : NULL;
	if (!block)
		return fail(ENOMEM, "out of memory");
	if (count * item_size >= 4 * MIB)
		ask_for_huge_pages(block);
	memcpy(items, &block, sizeof(block));
	*capacity = count;
	return 0;
}
