/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Holds the sanitizer's latest records until no verdict can touch them, and then shows them to a
 * visitor. The window has a fixed size, so while a CPU is silent, records leave it unjudged. If a
 * verdict then comes for one of them, it is kept for a second pass, which applies it in time.
 */
#pragma once

#include "capture/record_file.h"
#include "core/sanitizer.h"

/*
 * The first record will have the index @first, and @visitor is shown those from @first_shown on.
 * With no visitor, the window only counts marks. Returns NULL if memory is short.
 */
struct window *window_new(const struct stream_visitor *visitor, void *context, uint64_t first,
			  uint64_t first_shown);
void window_free(struct window *window);

void window_add(struct window *window, const struct ft_record *records, size_t count);

/* A verdict that begins where it ends marks that one record, whichever rule it comes from. */
int window_mark(struct window *window, const struct latency_verdict *verdict);

/* Releases the records below @settled, and makes room for another READ_RECORDS. */
int window_advance(struct window *window, uint64_t settled);

/* Releases the rest. */
int window_finish(struct window *window);

/* The latencies that it has marked for verdicts on several, which the sanitizer cannot count. */
uint64_t window_marks(const struct window *window);

bool window_needs_second_pass(const struct window *window);
/* Prepares for that, from index 0. */
void window_rewind(struct window *window);
