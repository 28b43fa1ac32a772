/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Summarises the samples of all runs in one row for each overhead, unit and group. Statistics are
 * exact, memory is bounded, and the result does not depend on how threads shared the work.
 */
#pragma once

#include "analyze/stats/outliers.h"
#include "analyze/stats/statistics.h"
#include "analyze/stats/tally.h"

#define CPU_KEY "cpu"
#define TASK_KEY "task"
#define MAX_KEYS 8
#define MAX_ROWS 20000
#define MAX_OUTLIERS 10000 /* in all rows together */

struct summary_options {
	struct sample_options samples;
	const char *keys[MAX_KEYS]; /* --by */
	size_t key_count;
	bool equalize;
	uint64_t seed;
	size_t worst; /* outliers to keep for each row */
};

/* Bin i holds the values from edges[i] up to, but not including, edges[i + 1]. */
struct histogram {
	size_t bins; /* 0 without samples */
	bool logarithmic;
	double *edges;
	uint64_t *counts;
	uint64_t most; /* the count of the fullest bin */
	size_t top; /* the highest bin that has a sample */
};

/* A point of a CCDF gives the share of the samples that are at least this large. */
struct ccdf_point {
	double value, share;
};

typedef ARRAY_OF(struct ccdf_point) ccdf_curve;

struct summary_row {
	const char *overhead;
	unsigned int order; /* where its overhead comes in a table */
	bool in_cycles;
	char *group[MAX_KEYS]; /* NULL where the input has no such key */
	uint32_t id; /* its number in the tally, which depends on the timing of threads */
	uint64_t verdicts[VERDICTS];
	uint64_t samples; /* those kept, or drawn from them by --equalize */
	double statistics[STATISTICS]; /* NAN where there are too few samples */
	double max_left_out; /* as interrupted or by rule 3; NAN if there is none */
	double probe_cost; /* in us, the highest of its inputs; NAN for latencies, and if unknown */
	double least_positive; /* where a logarithmic axis can start; 0 if there is none */
	struct outlier_list worst; /* the largest samples, with the records around them */
	struct histogram histogram; /* empty until histograms_build() */
	ccdf_curve curve; /* empty until distributions_build() */
};

struct summary {
	struct summary_options options;
	struct sample_sources sources;
	struct summary_row **rows; /* by overhead, then unit, then group */
	size_t row_count;
	/* While the rows are being collected: */
	pthread_mutex_t lock;
	void *tree;
	struct summary_row **by_id;
	size_t id_count;
	struct spill_file file;
	struct tally tally;
};

bool summary_has_key(const struct summary_options *options, const char *key);

/*
 * Returns whether samples of different runs, or of files with different names, would end up in one
 * row. If so, @pooled gets an input of each.
 */
bool find_pooled_inputs(const struct summary_options *options, const struct runs *runs,
			const struct input *pooled[2]);
/* Keeps such samples apart, unless --by was given. */
void group_by_input(struct summary_options *options, const struct runs *runs);

/* Reports its failures. summary_free() must follow either way, before the runs are closed. */
int summary_build(struct summary *summary, const struct runs *runs,
		  const struct summary_options *options);
void summary_free(struct summary *summary);

/* Gets the values of one row after another, ascending; a value can come more than once. */
typedef void value_visitor(void *context, struct summary_row *row, double value, uint64_t count);
int summary_walk(struct summary *summary, value_visitor *visit, void *context);

/* Makes the row's statistics those of @samples drawn from the kept ones, as --equalize does. */
int summary_redraw(struct summary *summary, struct summary_row *row, uint64_t samples);

int compare_groups(const struct summary_row *a, const struct summary_row *b);

/* Peers have the same overhead and unit. Counts the first of @count rows and the peers after it. */
size_t count_peers(struct summary_row *const *rows, size_t count);

static inline size_t summary_peers(const struct summary *summary, size_t first)
{
	return count_peers(summary->rows + first, summary->row_count - first);
}

static inline const char *row_unit(const struct summary_row *row)
{
	return unit_name(!row->in_cycles);
}

struct row_title {
	char text[1024];
};

/* Returns a label such as "n=4 cpu=0", which is empty without --by. */
struct row_title row_group_label(const struct summary *summary, const struct summary_row *row);

/*
 * Gives each row a histogram of about @bins bins at most, which are the same for peers. Call it
 * once. Reports its failures.
 */
int histograms_build(struct summary *summary, unsigned int bins);

/* Returns the next number from @least up that is 1, 2 or 5 times a power of ten. */
double round_width(double least);

struct value_range {
	double min, least_positive, max;
	bool long_tailed; /* on a linear axis, most samples would crowd at one end */
};

/* Finds the range of @count rows together. Returns false if they have no samples. */
bool value_range_of(struct value_range *range, struct summary_row *const *rows, size_t count);
