/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Several threads can visit one stream, each from the beginning of its own share. A visitor may
 * need some of the next share too, so it gets records until it says that it has had enough.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* More cores than this would only wait for memory. */
#define MAX_SHARES 16

/* What a visitor returns for that, once it has seen a record beyond its share. */
#define SHARE_HAS_ENOUGH 2
/* The stream cannot be shared, and what the visitors have seen may be wrong. */
#define SHARES_FAILED 3

struct shares {
	int (*visit)(void *context, const void *records, size_t count);
	size_t count;
	struct share {
		uint64_t first; /* an index: 0 in the first share, and rising */
		void *context;
	} items[MAX_SHARES];
};
