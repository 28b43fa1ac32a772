/* SPDX-License-Identifier: GPL-2.0-only */
/* The schedule as a Gantt chart: a line for each task, and a colour for each CPU. */
#ifndef PREEN_RENDER_PLOT_GANTT_H
#define PREEN_RENDER_PLOT_GANTT_H

#include "render/plot/figure.h"
#include "analyze/schedule/window.h"

/* Whether it has a sched_trace record. */
bool has_schedule_to_draw(const struct run *run);

/* A panel for each of @count runs that has. Only the windows are kept in memory. Reports failures.
 */
int plot_schedules(struct figure *figure, const struct run *runs, size_t count,
		   const struct window_request *window);

#endif
