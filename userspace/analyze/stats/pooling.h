/* SPDX-License-Identifier: GPL-2.0-only */
/* Samples of different runs, or of files with different names, that would end up in one row. */
#ifndef PREEN_ANALYZE_STATS_POOLING_H
#define PREEN_ANALYZE_STATS_POOLING_H

#include "analyze/stats/summary.h"

/* Whether there are such; @pooled then has an input of each. */
bool find_pooled_inputs(const struct summary_options *options, const struct runs *runs,
			const struct input *pooled[2]);

/* Unless --by was given, keeps them apart. */
void group_by_input(struct summary_options *options, const struct runs *runs);

#endif
