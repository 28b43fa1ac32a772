/* SPDX-License-Identifier: GPL-2.0-only */
/* A job's explanation as a chart: its time coloured by cause, above those who held it up. */
#pragma once

#include "analyze/explain/explain.h"
#include "render/plot/figure.h"

/* Fills the figure with one job, which was explained with keeps_segments and looks_further. */
void plot_explanation(struct figure *figure, const struct explanations *run,
		      const struct explanation *job);

/* A panel for job @number of each chosen task of @count runs. Reports its failures. */
int plot_jobs(struct figure *figure, const struct run *runs, size_t count, uint32_t number);
