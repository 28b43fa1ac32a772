/* SPDX-License-Identifier: GPL-2.0-only */
/* The schedule as a Gantt chart: a line for each task, and a colour for each CPU. */
#ifndef PREEN_RENDER_PLOT_GANTT_H
#define PREEN_RENDER_PLOT_GANTT_H

#include "render/plot/figure.h"
#include "input/input.h"

/* Slices and jobs in one window. */
#define MAX_GANTT_ITEMS 100000

/* In ns. What is not given is chosen so that the chart stays readable. */
struct gantt_window {
	enum {
		WINDOW_AUTO,
		WINDOW_FROM,
		WINDOW_AROUND
	} kind;
	int64_t time; /* FROM: since the schedule's start; AROUND: on its own clock */
	int64_t length; /* 0 if not given */
};

/* Whether any of them has a sched_trace record. */
bool have_schedule(const struct input *inputs, size_t count);

/* A panel for each run among the inputs that has a schedule. Reports its failures. */
int plot_schedules(struct figure *figure, struct input *inputs, size_t count,
		   const struct gantt_window *window);

#endif
