// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <search.h>
#include <stdlib.h>

#include "analyze/stats/summary_parts.h"
#include "base/common.h"
#include "base/message.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "input/reader.h"

#define TALLY_ENTRIES (256 * KIB)

struct scan_queue {
	struct summary *summary;
	size_t next;
	bool failed;
};

static size_t threads_for(const struct sample_source *source)
{
	return source_cores(source, MIN(parallel_cores(), SUMMARY_THREADS));
}

/* How many sources can be scanned at once, beside the further threads of the long ones. */
static size_t count_workers(const struct sample_sources *all)
{
	size_t workers = SUMMARY_THREADS;

	array_for_each(source, all)
		workers -= threads_for(source) - 1;
	return MIN(all->count, workers);
}

static int scan_sources(void *context, size_t worker)
{
	struct scan_queue *queue = context;
	const struct sample_sources *all = &queue->summary->sources;
	int err = 0;

	while (!__atomic_load_n(&queue->failed, __ATOMIC_RELAXED)) {
		size_t next = __atomic_fetch_add(&queue->next, 1, __ATOMIC_RELAXED);

		if (next >= all->count)
			break;
		err = summary_scan(queue->summary, &all->items[next],
				   threads_for(&all->items[next]));
		if (err)
			__atomic_store_n(&queue->failed, true, __ATOMIC_RELAXED);
	}
	return err;
}

static void describe_value(void *context, struct summary_row *row, double value, uint64_t count)
{
	struct description *description = context;

	description->total = row->samples;
	description_add(description, value, count);
	if (row->least_positive == 0)
		row->least_positive = value;
	if (description->seen == row->samples) {
		description_finish(description, row->statistics);
		*description = (struct description){ 0 };
	}
}

int summary_redraw(struct summary *summary, struct summary_row *row, uint64_t samples)
{
	if (row->samples == samples)
		return 0;
	row->samples = samples;
	return summary_walk(summary, describe_value, &(struct description){ 0 });
}

static int explain_outliers(struct summary *summary)
{
	struct outlier *outliers[MAX_OUTLIERS];
	size_t count = 0;

	for (size_t i = 0; i < summary->row_count; i++)
		for (size_t rank = 0; rank < summary->rows[i]->worst.count; rank++)
			outliers[count++] = &summary->rows[i]->worst.outliers[rank];
	return outliers_explain(outliers, count);
}

static int collect(struct summary *summary, const struct runs *runs)
{
	struct scan_queue queue = { .summary = summary };
	int err = sample_sources_open(&summary->sources, runs, &summary->options.samples);

	for (size_t i = 0; i < summary->options.key_count && !err; i++)
		err = summary_check_key(&summary->sources, summary->options.keys[i]);
	if (err)
		return err;
	scan_progress_begin(runs->inputs, runs->input_count);
	err = parallel_run(count_workers(&summary->sources), scan_sources, &queue);
	progress_end();
	return err;
}

int summary_build(struct summary *summary, const struct runs *runs,
		  const struct summary_options *options)
{
	struct description description = { 0 };
	int err;

	*summary = (struct summary){ .options = *options,
				     .lock = PTHREAD_MUTEX_INITIALIZER,
				     .rows = calloc(MAX_ROWS, sizeof(struct summary_row *)),
				     .by_id = calloc(MAX_ROWS, sizeof(struct summary_row *)) };
	if (!summary->rows || !summary->by_id)
		return fail_errno(ENOMEM, "counting samples");
	summary->options.samples.by_task = summary_has_key(options, TASK_KEY);
	err = tally_init(&summary->tally, &summary->file, TALLY_ENTRIES) ?: collect(summary, runs);
	if (err)
		return err;
	summary_list_rows(summary);
	if (options->equalize)
		summary_equalize(summary);
	/* The walk never comes to a row without samples, which keeps these NANs. */
	for (size_t i = 0; i < summary->row_count; i++)
		description_finish(&description, summary->rows[i]->statistics);
	return summary_walk(summary, describe_value, &description) ?: explain_outliers(summary);
}

void summary_free(struct summary *summary)
{
	tdestroy(summary->tree, summary_row_free);
	free(summary->rows);
	free(summary->by_id);
	tally_free(&summary->tally);
	spill_file_close(&summary->file);
	sample_sources_close(&summary->sources);
}
