/* SPDX-License-Identifier: GPL-2.0-only */
/* Samples of different runs that would end up in one row. */
#ifndef PREEN_ANALYZE_STATS_POOLING_H
#define PREEN_ANALYZE_STATS_POOLING_H

#include "analyze/stats/summary.h"

/* Whether two runs would share a row; @pooled then has an input of each. */
bool find_pooled_runs(const struct summary_options *options, const struct input *inputs,
		      size_t count, const struct input *pooled[2]);

/* Unless --by was given, keeps the inputs of different runs apart. */
void group_by_input(struct summary_options *options, const struct input *inputs, size_t count);

#endif
