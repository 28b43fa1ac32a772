// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "clean/window.h"

/* A verdict is in time if it comes within this many records. */
#define HELD_RECORDS ((size_t)1 << 16)
#define CAPACITY (3 * HELD_RECORDS)

struct window {
	const struct stream_visitor *visitor;
	void *context;
	bool needs_second_pass; /* until then, the visitor is shown nothing more */
	bool in_second_pass;
	ARRAY_OF(struct latency_verdict) late;
	size_t late_done; /* how many of them the second pass has left behind */
	uint64_t marked_in_ranges;
	/* These are indexes in the stream, and base <= released <= end. */
	uint64_t visited; /* the visitor has seen the records before it, or does not want them */
	uint64_t base;
	uint64_t released;
	uint64_t end;
	struct ft_record records[]; /* from base to end */
};

struct window *window_new(const struct stream_visitor *visitor, void *context, uint64_t first,
			  uint64_t first_shown)
{
	struct window *window = malloc(sizeof(*window) + CAPACITY * sizeof(struct ft_record));

	if (window)
		*window = (struct window){ .visitor = visitor,
					   .context = context,
					   .visited = first_shown,
					   .base = first,
					   .released = first,
					   .end = first };
	return window;
}

void window_free(struct window *window)
{
	if (window)
		free(window->late.items);
	free(window);
}

static struct ft_record *record_at(struct window *window, uint64_t index)
{
	return &window->records[index - window->base];
}

void window_add(struct window *window, const struct ft_record *records, size_t count)
{
	memcpy(record_at(window, window->end), records, count * sizeof(*records));
	window->end += count;
}

/* Applies @verdict to the unreleased records below @end. */
static void apply(struct window *window, const struct latency_verdict *verdict, uint64_t end)
{
	uint64_t first = window->released;

	if (verdict->first == verdict->last)
		record_at(window, verdict->first)->event = FT_MARKED;
	else
		window->marked_in_ranges += latency_verdict_apply(
			verdict, first, record_at(window, first), end - first);
}

int window_mark(struct window *window, const struct latency_verdict *verdict)
{
	if (verdict->first >= window->released) {
		apply(window, verdict, window->end);
		return 0;
	}
	/*
	 * The verdict is late: its first record has left the window. That takes a second pass,
	 * unless this is the second, or there is no visitor and the verdict is for one record,
	 * which the sanitizer counts by itself.
	 */
	if (window->in_second_pass || (!window->visitor && verdict->first == verdict->last))
		return 0;
	window->needs_second_pass = true;
	return array_add(&window->late, *verdict);
}

/* The late verdicts are sorted by their first record. Those that are done go to the front. */
static void apply_late(struct window *window, uint64_t end)
{
	struct latency_verdict *late = window->late.items;

	for (size_t i = window->late_done; i < window->late.count && late[i].first < end; i++) {
		struct latency_verdict verdict = late[i];

		apply(window, &verdict, end);
		if (verdict.last < end) {
			late[i] = late[window->late_done];
			late[window->late_done++] = verdict;
		}
	}
}

static int release(struct window *window, uint64_t end)
{
	uint64_t first = window->visited;

	if (end <= window->released)
		return 0;
	if (window->in_second_pass)
		apply_late(window, end);
	window->released = end;
	if (!window->visitor || window->needs_second_pass || end <= first)
		return 0;
	window->visited = end;
	return window->visitor->visit(window->context, record_at(window, first), end - first);
}

int window_advance(struct window *window, uint64_t settled)
{
	bool full = window->end - window->base + READ_RECORDS + SANITIZER_WINDOW > CAPACITY;
	int err;

	if (full && settled < window->end - HELD_RECORDS) {
		settled = window->end - HELD_RECORDS;
		/* A visitor that cannot start again must not be shown what may yet change. */
		if (window->visitor && !window->visitor->restart && !window->in_second_pass)
			window->needs_second_pass = true;
	}
	err = release(window, settled);
	/* Moving a few records early keeps the work in the cache. */
	if (full || window->end - window->released <= READ_RECORDS) {
		memmove(window->records, record_at(window, window->released),
			(window->end - window->released) * sizeof(struct ft_record));
		window->base = window->released;
	}
	return err;
}

int window_finish(struct window *window)
{
	return release(window, window->end);
}

uint64_t window_marks(const struct window *window)
{
	return window->marked_in_ranges;
}

bool window_needs_second_pass(const struct window *window)
{
	return window->needs_second_pass;
}

static int compare_first(const void *left, const void *right)
{
	const struct latency_verdict *a = left, *b = right;

	return (a->first > b->first) - (a->first < b->first);
}

void window_rewind(struct window *window)
{
	if (window->visitor && window->visitor->restart) {
		window->visitor->restart(window->context);
		window->visited = 0;
	}
	if (window->late.count)
		qsort(window->late.items, window->late.count, sizeof(*window->late.items),
		      compare_first);
	window->needs_second_pass = false;
	window->in_second_pass = true;
	window->base = window->released = window->end = window->marked_in_ranges = 0;
}
