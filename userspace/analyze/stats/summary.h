/* SPDX-License-Identifier: GPL-2.0-only */
/* The samples of all runs, as one row for each overhead, unit and group. */
#ifndef PREEN_ANALYZE_STATS_SUMMARY_H
#define PREEN_ANALYZE_STATS_SUMMARY_H

#include "analyze/stats/outliers.h"
#include "analyze/stats/statistics.h"
#include "analyze/stats/tally.h"

#define CPU_KEY "cpu"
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

struct summary_row {
	const char *overhead;
	unsigned int order;
	bool in_cycles;
	char *group[MAX_KEYS]; /* NULL where the input has no such key */
	uint32_t id; /* in the tally; it can differ from run to run */
	uint64_t verdicts[VERDICTS];
	uint64_t samples; /* those kept, or drawn from them by --equalize */
	double statistics[STATISTICS]; /* NAN where there are too few samples */
	double least_positive; /* where a logarithmic axis can start; 0 if there is none */
	struct outlier_list worst; /* explained */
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

int compare_groups(const struct summary_row *a, const struct summary_row *b);

/* Peers have the same overhead and unit. */
bool rows_are_peers(const struct summary_row *a, const struct summary_row *b);
/* How many rows from @first on are its peers, itself included. */
size_t summary_peers(const struct summary *summary, size_t first);

static inline const char *row_unit(const struct summary_row *row)
{
	return unit_name(!row->in_cycles);
}

/* "n=4 cpu=0"; empty without --by. */
void row_group_label(const struct summary *summary, const struct summary_row *row, char *label,
		     size_t size);

#endif
