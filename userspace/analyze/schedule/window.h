/* SPDX-License-Identifier: GPL-2.0-only */
/* The slices and jobs of a short stretch of a run's schedule. Nothing outside it is kept. */
#pragma once

#include "analyze/schedule/scan.h"

/* Slices and jobs in one window. */
#define MAX_WINDOW_ITEMS 100000

/* In ns. What is not given is chosen so that a chart of the window stays readable. */
struct window_request {
	enum {
		WINDOW_AUTO,
		WINDOW_FROM,
		WINDOW_AROUND,
		WINDOW_AT
	} kind;
	int64_t time; /* FROM: since the schedule's start; else on its clock. AT needs a length */
	int64_t length; /* 0 if not given */
	bool only_real_time; /* leaves out what ran at an ordinary priority */
};

struct schedule_window {
	struct schedule schedule;
	int64_t start, end;
	bool is_covered; /* the moment that was asked for, or for AT any, lies within the schedule
			  */
	ARRAY_OF(struct slice) slices; /* those of the chosen tasks and CPUs that reach into it */
	ARRAY_OF(struct job) jobs; /* those with a release, a deadline or a completion in it */
};

/* Reports its failures. Free the window either way. */
int schedule_window_read(struct schedule_window *window, const struct run *run,
			 const struct window_request *request);
void schedule_window_free(struct schedule_window *window);

static inline bool window_holds(const struct schedule_window *window, int64_t time)
{
	return time >= window->start && time <= window->end;
}
