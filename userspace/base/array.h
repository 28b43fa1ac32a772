/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Arrays that grow, at a constant cost for each item on average. A zeroed one is empty, and free()
 * of its items releases it. Growing may move the items, and a failure leaves them as they were.
 */
#pragma once

#include <errno.h>
#include <stddef.h>

#define ARRAY_OF(type)           \
	struct {                 \
		type *items;     \
		size_t count;    \
		size_t capacity; \
	}

/* Makes room for @wanted items in all. Returns 0, or reports and returns -ENOMEM. */
#define array_reserve(array, wanted)                                                               \
	((wanted) <= (array)->capacity ? 0 :                                                       \
					 array_grow(&(array)->items, &(array)->capacity, (wanted), \
						    sizeof(__typeof__(*(array)->items))))

/* Appends an item, and returns as array_reserve() does. */
#define array_add(array, ...)                       \
	(array_reserve(array, (array)->count + 1) ? \
		 -ENOMEM :                          \
		 ((array)->items[(array)->count++] = (__VA_ARGS__), 0))

/* Declares @item as a pointer to each item in turn. The array must not grow meanwhile. */
#define array_for_each(item, array)                              \
	for (__typeof__(*(array)->items) *item = (array)->items; \
	     item && item < (array)->items + (array)->count; item++)

/* Serves the macros above. @items is the address of the array's pointer. */
int array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);
