/* SPDX-License-Identifier: GPL-2.0-only */
/* The schedule as a Gantt chart: a line for each task, and a colour for each CPU. */
#pragma once

#include "render/plot/figure.h"
#include "analyze/schedule/window.h"

/* Returns whether the run has at least one sched_trace record. */
bool has_schedule_to_draw(const struct run *run);

/*
 * Draws a panel for each of the @count runs that has a schedule. Only the windows are kept in
 * memory. Reports its failures.
 */
int plot_schedules(struct figure *figure, const struct run *runs, size_t count,
		   const struct window_request *window);
