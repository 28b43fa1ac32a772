// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <math.h>
#include <search.h>
#include <stdlib.h>

#include "analyze/stats/summary_parts.h"
#include "base/message.h"

bool summary_has_key(const struct summary_options *options, const char *key)
{
	for (size_t i = 0; i < options->key_count; i++)
		if (!strcmp(options->keys[i], key))
			return true;
	return false;
}

int compare_groups(const struct summary_row *a, const struct summary_row *b)
{
	int order = 0;

	for (size_t i = 0; i < MAX_KEYS && !order; i++)
		order = compare_key_values(a->group[i], b->group[i]);
	return order;
}

static int compare_rows(const void *left, const void *right)
{
	const struct summary_row *a = left, *b = right;

	return strcmp(a->overhead, b->overhead)	   ?:
		       a->in_cycles - b->in_cycles ?:
						     compare_groups(a, b);
}

static int compare_by_name(const void *left, const void *right)
{
	return compare_rows(*(struct summary_row *const *)left,
			    *(struct summary_row *const *)right);
}

static int compare_for_table(const void *left, const void *right)
{
	const struct summary_row *a = *(struct summary_row *const *)left;
	const struct summary_row *b = *(struct summary_row *const *)right;

	return a->order != b->order ? (int)a->order - (int)b->order : compare_rows(a, b);
}

void summary_row_free(void *item)
{
	struct summary_row *row = item;

	for (size_t i = 0; i < MAX_KEYS; i++)
		free(row->group[i]);
	outlier_list_free(&row->worst);
	free(row->histogram.edges);
	free(row->histogram.counts);
	free(row->curve.items);
	free(row);
}

static bool source_key(const struct sample_source *source, const char *key, unsigned int cpu,
		       uint32_t task, struct name_text *value)
{
	if (!strcmp(key, TASK_KEY) && source_has_times(source))
		return source_task_label(source, task, value);
	if (strcmp(key, CPU_KEY) != 0)
		return input_key(source->input, source->stream, key, value);
	if (!source_has_times(source))
		return source_cpu_in_name(source, value);
	snprintf(value->text, sizeof(value->text), "%u", cpu);
	return true;
}

/* A pair has the end of its START's probe in it, and the beginning of its END's. */
static double probe_cost_in(const struct sample_source *source, const struct sample_kind *kind)
{
	double ns = manifest_probe_cost(&source->input->manifest);

	return source->stream && !kind->is_value && kind->hz > 0 && ns > 0 ? ns / 1000 : NAN;
}

static struct summary_row *row_new(const struct summary_options *options,
				   const struct sample_source *source,
				   const struct sample_kind *kind, unsigned int cpu, uint32_t task)
{
	struct summary_row *row = calloc(1, sizeof(*row));
	struct name_text value;

	if (!row)
		return NULL;
	row->overhead = kind->name;
	row->order = kind->order;
	row->max_left_out = NAN;
	row->in_cycles = kind->hz == 0;
	row->probe_cost = probe_cost_in(source, kind);
	for (size_t i = 0; i < options->key_count; i++) {
		if (!source_key(source, options->keys[i], cpu, task, &value))
			continue;
		row->group[i] = strdup(value.text);
		if (!row->group[i]) {
			summary_row_free(row);
			return NULL;
		}
	}
	return row;
}

static struct summary_row *enter_row(struct summary *summary, struct summary_row *row)
{
	struct summary_row **found = tfind(row, &summary->tree, compare_rows);

	if (found) {
		(*found)->order = MIN((*found)->order, row->order);
		(*found)->probe_cost = fmax((*found)->probe_cost, row->probe_cost);
		return *found;
	}
	if (summary->id_count == MAX_ROWS)
		fail(E2BIG, "more than %d rows; group by fewer keys, or choose --events", MAX_ROWS);
	else if ((summary->id_count + 1) * summary->options.worst > MAX_OUTLIERS)
		fail(E2BIG, "more than %d outliers in all; lower --worst, or choose --events",
		     MAX_OUTLIERS);
	else if (!tsearch(row, &summary->tree, compare_rows))
		fail_errno(ENOMEM, "counting samples");
	else
		return summary->by_id[row->id = summary->id_count++] = row;
	return NULL;
}

struct summary_row *summary_row_for(struct summary *summary, const struct sample_source *source,
				    const struct sample_kind *kind, unsigned int cpu, uint32_t task)
{
	struct summary_row *row = row_new(&summary->options, source, kind, cpu, task), *entered;

	if (!row) {
		fail_errno(ENOMEM, "counting samples");
		return NULL;
	}
	pthread_mutex_lock(&summary->lock);
	entered = enter_row(summary, row);
	pthread_mutex_unlock(&summary->lock);
	if (entered != row)
		summary_row_free(row);
	return entered;
}

int summary_check_key(const struct sample_sources *all, const char *key)
{
	const struct sample_source *without = NULL;
	struct name_text value;
	bool found = false;

	for (size_t i = 0; i < all->count; i++) {
		if (source_key(&all->items[i], key, 0, 0, &value))
			found = true;
		else if (!without)
			without = &all->items[i];
	}
	if (without && !found)
		return fail(EINVAL,
			    "no input has '%s=' in its name; --by also takes cpu, task and input",
			    key);
	if (without)
		note("%s: has no '%s=' in its name; such inputs form a group of their own",
		     without->input->path, key);
	return 0;
}

/* Where the rows with the overhead of row @first end. */
static size_t overhead_end(const struct summary *summary, size_t first)
{
	size_t end = first + 1;

	while (end < summary->row_count &&
	       !strcmp(summary->rows[first]->overhead, summary->rows[end]->overhead))
		end++;
	return end;
}

/* Two event tables can give one name different ids, and its rows must stay together. */
static void sort_rows(struct summary *summary)
{
	struct summary_row **rows = summary->rows;

	qsort(rows, summary->row_count, sizeof(struct summary_row *), compare_by_name);
	for (size_t first = 0, end; first < summary->row_count; first = end) {
		end = overhead_end(summary, first);
		for (size_t i = first; i < end; i++)
			rows[i]->order = rows[first]->order;
	}
	qsort(rows, summary->row_count, sizeof(struct summary_row *), compare_for_table);
}

void summary_list_rows(struct summary *summary)
{
	static const uint64_t none[VERDICTS];

	for (size_t id = 0; id < summary->id_count; id++) {
		struct summary_row *row = summary->by_id[id];

		row->samples = row->verdicts[VERDICT_KEPT];
		outlier_list_trim(&row->worst, summary->options.worst);
		/* A scan that started again can leave a row behind that has nothing. */
		if (memcmp(row->verdicts, none, sizeof(none)) != 0)
			summary->rows[summary->row_count++] = row;
	}
	sort_rows(summary);
}

/* A group with no sample at all is ignored, or the others would be cut to nothing too. */
void summary_equalize(struct summary *summary)
{
	struct summary_row **rows = summary->rows;

	for (size_t first = 0, end; first < summary->row_count; first = end) {
		uint64_t least = UINT64_MAX;

		end = overhead_end(summary, first);
		for (size_t i = first; i < end; i++)
			if (rows[i]->samples)
				least = MIN(least, rows[i]->samples);
		for (size_t i = first; i < end; i++)
			rows[i]->samples = MIN(least, rows[i]->samples);
	}
}

size_t count_peers(struct summary_row *const *rows, size_t count)
{
	size_t peers = 1;

	while (peers < count && !strcmp(rows[0]->overhead, rows[peers]->overhead) &&
	       rows[0]->in_cycles == rows[peers]->in_cycles)
		peers++;
	return peers;
}

struct row_title row_group_label(const struct summary *summary, const struct summary_row *row)
{
	struct row_title label = { "" };

	for (size_t i = 0; i < summary->options.key_count; i++) {
		const char *key = summary->options.keys[i];
		bool bare = !strcmp(key, INPUT_KEY);
		size_t used = strlen(label.text);

		snprintf(label.text + used, sizeof(label.text) - used, "%s%s%s%s", i ? " " : "",
			 bare ? "" : key, bare ? "" : "=", row->group[i] ? row->group[i] : "?");
	}
	return label;
}
