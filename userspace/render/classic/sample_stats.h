/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The three tables of ft-compute-stats, of files of float32 samples. These report their failures.
 */
#pragma once

#include "input/input.h"

/* Of a histogram or a table of percentiles. */
#define MAX_TABLE_ROWS 1000000

struct histogram_request {
	double bin_size; /* 0 for the default, whose bins are labelled with whole numbers */
	bool relative, in_percent, cumulative;
};

/* A row for each file. @cycles_per_us is 0 if unknown. */
int print_sample_statistics(struct input *inputs, size_t count, double cycles_per_us);

/* These have a column for each file, and keep its unit. */
int print_sample_histograms(struct input *inputs, size_t count,
			    const struct histogram_request *request);
int print_sample_percentiles(struct input *inputs, size_t count, double step);
