// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counts the samples of one source. Nearly all durations are small whole numbers that recur, and
 * those are counted in pages of counters, or by the pairing itself. Only the rest goes into the
 * tally one by one.
 */
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "analyze/stats/summary_parts.h"
#include "base/common.h"
#include "base/message.h"

#define PAGE_VALUES 512
#define SERIES_PAGES 256
#define COUNTED_VALUES ((uint64_t)SERIES_PAGES * PAGE_VALUES)
#define POOL_PAGES 3072
#define PAIRING_COUNTS 16384
#define BUCKETS 8192
#define TALLY_ENTRIES (64 * KIB)

/* The samples of one kind, and with --by of one CPU or task. */
struct series {
	uint64_t verdicts[VERDICTS];
	uint16_t pages[SERIES_PAGES]; /* numbers in the pool; 0 where it has no page yet */
	struct summary_row *row; /* NULL if the kind is not wanted */
	struct outlier_list worst;
	/* For each verdict: shorter durations have a counter, and are not among the largest. */
	uint64_t quick_ends[VERDICTS];
	double max_left_out;
	double hz;
	uint64_t key;
	struct series *next;
};

struct scan {
	struct summary *summary;
	const struct sample_source *source;
	uint32_t cpu_mask;
	uint32_t task; /* of the samples that come now; 0 without --by task */
	uint64_t task_key;
	struct series **buckets;
	uint16_t (*pool)[PAGE_VALUES];
	size_t used_pages;
	struct tally tally;
	struct duration_counters of_pairing[FT_EVENT_IDS];
	bool pairing_counts; /* the key of a series is then its event */
};

/* Unique to a kind, a CPU and a task. The odd factors spread neighbours over the buckets. */
static uint64_t key_of(const struct scan *scan, const struct sample *sample)
{
	return (sample->cpu & scan->cpu_mask) * (uint64_t)(MAX_SAMPLE_KINDS + 257) + sample->event +
	       scan->task_key;
}

static int enter_task(void *context, uint32_t task)
{
	struct scan *scan = context;

	scan->task = task;
	scan->task_key = task * ((UINT64_C(1) << 41) + 521);
	return 0;
}

static struct series **bucket_of(const struct scan *scan, uint64_t key)
{
	return &scan->buckets[key % BUCKETS];
}

static struct series *add_series(struct scan *scan, const struct sample *sample)
{
	struct sample_kind kind = sample_kind(scan->source, sample->event);
	struct series *series = calloc(1, sizeof(*series));

	if (!series) {
		fail_errno(ENOMEM, "counting samples");
		return NULL;
	}
	series->key = key_of(scan, sample);
	series->hz = kind.hz;
	series->max_left_out = NAN;
	series->next = *bucket_of(scan, series->key);
	*bucket_of(scan, series->key) = series;
	if (kind.wanted)
		series->row = summary_row_for(scan->summary, scan->source, &kind, sample->cpu,
					      scan->task);
	return series->row || !kind.wanted ? series : NULL;
}

static inline struct series *series_of(struct scan *scan, const struct sample *sample)
{
	uint64_t key = key_of(scan, sample);

	for (struct series *series = *bucket_of(scan, key); series; series = series->next)
		if (series->key == key)
			return series;
	return add_series(scan, sample);
}

static double value_of(const struct series *series, uint64_t duration)
{
	return ticks_in_unit(duration_ticks(duration), series->hz);
}

static int add_to_tally(struct tally *tally, const struct series *series, uint64_t duration,
			uint64_t count)
{
	struct tally_entry entry = { .row = series->row->id };
	int err = 0;

	for (; count && !err; count -= entry.count) {
		entry.value = value_of(series, duration);
		entry.count = MIN(count, UINT32_MAX);
		err = tally_add(tally, entry);
	}
	return err;
}

/* For a duration that has no counter yet, or whose counter is full. */
static int count_slowly(struct scan *scan, struct series *series, uint64_t duration)
{
	uint16_t *page, *counter;

	if (duration >= COUNTED_VALUES)
		return add_to_tally(&scan->tally, series, duration, 1);
	page = &series->pages[duration / PAGE_VALUES];
	if (!*page && scan->used_pages + 1 == POOL_PAGES)
		return add_to_tally(&scan->tally, series, duration, 1);
	if (!*page) {
		*page = ++scan->used_pages;
		memset(scan->pool[*page], 0, sizeof(*scan->pool));
	}
	counter = &scan->pool[*page][duration % PAGE_VALUES];
	if (*counter < UINT16_MAX) {
		++*counter;
		return 0;
	}
	*counter = 1;
	return add_to_tally(&scan->tally, series, duration, UINT16_MAX);
}

/* Everything up to this sample's duration is known to be no larger than the largest so far. */
static void pass_quickly_up_to(struct series *series, const struct sample *sample)
{
	uint64_t *end = &series->quick_ends[sample->verdict];

	if (!(sample->duration & DURATION_IS_FLOAT))
		*end = MAX(*end, MIN(sample->duration + 1, COUNTED_VALUES));
}

/* Offers a sample to the worst ones. If it is too small, shorter ones need not be offered. */
static int rank(const struct scan *scan, struct series *series, const struct sample *sample)
{
	double value = value_of(series, sample->duration);

	if (outlier_list_admits(&series->worst, value))
		return outlier_list_add(&series->worst, scan->summary->options.worst,
					&(struct outlier){ .value = value,
							   .source = scan->source,
							   .sample = *sample });
	pass_quickly_up_to(series, sample);
	return 0;
}

/* Keeps the worst samples and the largest one left out. No other needs to come here again. */
static int note_if_large(const struct scan *scan, struct series *series,
			 const struct sample *sample)
{
	if (sample->verdict == VERDICT_KEPT && series->row && scan->summary->options.worst)
		return rank(scan, series, sample);
	if (sample_is_measured_but_left_out(sample)) {
		series->max_left_out =
			fmax(series->max_left_out, value_of(series, sample->duration));
		pass_quickly_up_to(series, sample);
	} else {
		series->quick_ends[sample->verdict] = COUNTED_VALUES;
	}
	return 0;
}

/* Stops at the first sample that needs ranking, or whose series or counter has yet to be found. */
static const struct sample *count_quickly(const struct scan *scan, const struct sample *sample,
					  const struct sample *end)
{
	for (; sample < end; sample++) {
		uint64_t key = key_of(scan, sample), duration = sample->duration;
		struct series *series = *bucket_of(scan, key);
		unsigned int verdict = sample->verdict;
		uint16_t *counter;

		if (!series || series->key != key || duration >= series->quick_ends[verdict])
			break;
		counter =
			&scan->pool[series->pages[duration / PAGE_VALUES]][duration % PAGE_VALUES];
		if (*counter == UINT16_MAX)
			break;
		*counter += verdict == VERDICT_KEPT;
		series->verdicts[verdict]++;
	}
	return sample;
}

static struct duration_counters *offer_counters(void *context)
{
	struct scan *scan = context;

	scan->pairing_counts = true;
	return scan->of_pairing;
}

/* Lets the pairing count the kept samples that have no need to be ranked. */
static int widen_counters(struct duration_counters *counters, const struct series *series)
{
	if (!counters->kept)
		counters->kept = calloc(PAIRING_COUNTS, sizeof(*counters->kept));
	if (!counters->kept)
		return fail_errno(ENOMEM, "counting samples");
	counters->end = MIN(series->quick_ends[VERDICT_KEPT], PAIRING_COUNTS);
	return 0;
}

static int count_samples(void *context, const struct sample *sample, size_t count)
{
	const struct sample *end = sample + count;
	struct scan *scan = context;
	int err = 0;

	for (; !err && (sample = count_quickly(scan, sample, end)) < end; sample++) {
		struct series *series = series_of(scan, sample);

		if (!series)
			return -ENOMEM;
		series->verdicts[sample->verdict]++;
		if (sample->verdict == VERDICT_KEPT && series->row)
			err = count_slowly(scan, series, sample->duration);
		if (!err && sample->duration >= series->quick_ends[sample->verdict])
			err = note_if_large(scan, series, sample);
		if (!err && scan->pairing_counts)
			err = widen_counters(&scan->of_pairing[sample->event], series);
	}
	return err;
}

static void forget(void *context)
{
	struct scan *scan = context;

	for (size_t i = 0; i < BUCKETS; i++) {
		while (scan->buckets[i]) {
			struct series *series = scan->buckets[i];

			scan->buckets[i] = series->next;
			outlier_list_free(&series->worst);
			free(series);
		}
	}
	for (size_t i = 0; i < FT_EVENT_IDS; i++)
		free(scan->of_pairing[i].kept);
	memset(scan->of_pairing, 0, sizeof(scan->of_pairing));
	scan->used_pages = 0;
	tally_clear(&scan->tally);
}

static int publish_counters(struct scan *scan, const struct series *series)
{
	const struct duration_counters *counters = &scan->of_pairing[series->key];
	int err = 0;

	series->row->verdicts[VERDICT_NOT_RT] += counters->not_rt;
	for (uint64_t duration = 0; duration < counters->end && !err; duration++) {
		series->row->verdicts[VERDICT_KEPT] += counters->kept[duration];
		err = add_to_tally(&scan->summary->tally, series, duration,
				   counters->kept[duration]);
	}
	return err;
}

static int publish_series(struct scan *scan, const struct series *series)
{
	struct summary_row *row = series->row;
	int err = scan->pairing_counts ? publish_counters(scan, series) : 0;

	for (int verdict = 0; verdict < VERDICTS; verdict++)
		row->verdicts[verdict] += series->verdicts[verdict];
	row->max_left_out = fmax(row->max_left_out, series->max_left_out);
	for (uint64_t page = 0; page < SERIES_PAGES; page++) {
		const uint16_t *counters = scan->pool[series->pages[page]];

		if (!series->pages[page])
			continue;
		for (unsigned int i = 0; i < PAGE_VALUES && !err; i++)
			if (counters[i])
				err = add_to_tally(&scan->summary->tally, series,
						   page * PAGE_VALUES + i, counters[i]);
	}
	for (size_t i = 0; i < series->worst.count && !err; i++)
		err = outlier_list_add(&row->worst, scan->summary->options.worst,
				       &series->worst.outliers[i]);
	return err;
}

/* Adds what the scan counted to the summary, which all threads share. */
static int publish(struct scan *scan)
{
	int err;

	pthread_mutex_lock(&scan->summary->lock);
	err = tally_absorb(&scan->summary->tally, &scan->tally);
	for (size_t i = 0; i < BUCKETS; i++)
		for (struct series *series = scan->buckets[i]; series && !err;
		     series = series->next)
			err = series->row ? publish_series(scan, series) : 0;
	pthread_mutex_unlock(&scan->summary->lock);
	return err;
}

static int open_scan(struct scan *scan, struct summary *summary, const struct sample_source *source)
{
	*scan = (struct scan){ .summary = summary,
			       .source = source,
			       .cpu_mask =
				       summary_has_key(&summary->options, CPU_KEY) ? UINT32_MAX : 0,
			       .buckets = calloc(BUCKETS, sizeof(struct series *)),
			       .pool = malloc(POOL_PAGES * sizeof(*scan->pool)) };
	if (!scan->buckets || !scan->pool)
		return fail_errno(ENOMEM, "counting samples");
	/* Page 0 stands for every missing page. It is full, so count_quickly() stops at it. */
	memset(scan->pool[0], 0xff, sizeof(*scan->pool));
	return tally_init(&scan->tally, &summary->file, TALLY_ENTRIES);
}

static void close_scan(struct scan *scan)
{
	if (scan->buckets)
		forget(scan);
	tally_free(&scan->tally);
	free(scan->pool);
	free(scan->buckets);
}

int summary_scan(struct summary *summary, const struct sample_source *source, size_t threads)
{
	bool is_long_and_pooled =
		source->weight > 0 && !summary_has_key(&summary->options, CPU_KEY);
	struct scan scans[SUMMARY_THREADS];
	void *contexts[SUMMARY_THREADS];
	const struct sample_visitor visitor = { .visit = count_samples,
						.restart = forget,
						.enter_task = enter_task,
						.counters =
							is_long_and_pooled ? offer_counters : NULL,
						.helpers = contexts + 1,
						.helper_count = threads - 1 };
	size_t opened = 0;
	int err = 0;

	for (; opened < threads && !err; opened++) {
		contexts[opened] = &scans[opened];
		err = open_scan(&scans[opened], summary, source);
	}
	err = err ?: samples_scan(source, &visitor, scans);
	for (size_t i = 0; i < opened; i++) {
		err = err ?: publish(&scans[i]);
		close_scan(&scans[i]);
	}
	return err;
}
