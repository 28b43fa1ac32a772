/* SPDX-License-Identifier: GPL-2.0-only */
/* A bound of `preen check`: [TASK:]NAME.STATISTIC or [TASK:]missed, then < or <=, then a limit. */
#pragma once

#include <stdbool.h>

#include "analyze/stats/statistics.h"

struct requirement {
	const char *text; /* as it was typed */
	char *parts; /* holds the next two; free() of this releases the requirement */
	const char *task; /* NULL for all that are chosen */
	const char *name; /* NULL for missed */
	enum statistic statistic;
	bool may_equal;
	bool is_relative;
	double limit; /* a count, a time in us, or if it is relative a multiple of the baseline's */
};

/* Returns NULL, or what is wrong with @text. */
const char *requirement_parse(struct requirement *requirement, const char *text);
