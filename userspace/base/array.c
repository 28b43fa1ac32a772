// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/common.h"
#include "base/message.h"

int array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
	/* It starts small, since there can be an array for each of a million jobs. */
	size_t count = MAX(wanted, *capacity + *capacity / 2 + 3);
	void *block;

	/* The pointer may be of any type, so reading it through a void ** would be undefined. */
	memcpy(&block, items, sizeof(block));
	block = count <= SIZE_MAX / item_size ? realloc(block, count * item_size) : NULL;
	if (!block)
		return fail(ENOMEM, "out of memory");
	memcpy(items, &block, sizeof(block));
	*capacity = count;
	return 0;
}
