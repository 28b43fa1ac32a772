// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "render/stats/summary_table.h"

#define MAX_COLUMNS 32
/* Room for a column's name after a by_ for each key. */
#define RENAMED_KEY_SIZE 64

static bool has_column(const struct table_column *columns, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (columns[i].name && !strcmp(columns[i].name, name))
			return true;
	return false;
}

/* The key is renamed, so that a column such as pid means the same whatever the grouping. */
static void rename_key(struct table_column *key, char name[RENAMED_KEY_SIZE],
		       const struct table_column *all, size_t count)
{
	char taken[RENAMED_KEY_SIZE];

	snprintf(name, RENAMED_KEY_SIZE, "%s", key->name);
	do {
		memcpy(taken, name, sizeof(taken));
		snprintf(name, RENAMED_KEY_SIZE, "by_%.60s", taken);
	} while (has_column(all, count, name));
	key->name = name;
}

struct table *summary_table_begin(FILE *out, enum table_format format,
				  const struct summary *summary, const struct table_column *columns,
				  size_t count)
{
	struct table_column all[MAX_COLUMNS] = { { .name = "overhead" } };
	char names[MAX_KEYS][RENAMED_KEY_SIZE];
	size_t used = 1;

	for (size_t i = 0; i < summary->options.key_count; i++)
		all[used++].name = summary->options.keys[i];
	all[used++].name = "unit";
	for (size_t i = 0; i < count; i++)
		if (columns[i].name)
			all[used++] = columns[i];
	for (size_t i = 0; i < summary->options.key_count; i++)
		if (has_column(columns, count, summary->options.keys[i]))
			rename_key(&all[1 + i], names[i], all, used);
	return table_begin(out, format, all, used);
}

/* A key's value becomes a number, unless that would change how it reads, as for 007. */
static void put_key_value(struct table *table, const char *value)
{
	uint64_t number;

	if (value && !parse_count(value, UINT32_MAX, &number) && (*value != '0' || !value[1]))
		table_uint(table, number);
	else
		table_text(table, value);
}

void summary_table_row(struct table *table, const struct summary *summary,
		       const struct summary_row *row)
{
	table_text(table, row->overhead);
	for (size_t i = 0; i < summary->options.key_count; i++)
		put_key_value(table, row->group[i]);
	table_text(table, row_unit(row));
}

struct row_title row_title(const struct summary *summary, const struct summary_row *row)
{
	struct row_title group = row_group_label(summary, row), title;
	char whole[sizeof(title.text) / 4]; /* an escaped byte takes four */

	snprintf(whole, sizeof(whole), "%.100s%s%.127s", row->overhead, *group.text ? " " : "",
		 group.text);
	text_printable(title.text, whole, strlen(whole));
	return title;
}

bool is_summary_column(const char *name)
{
	for (int statistic = 0; statistic < STATISTICS; statistic++)
		if (!strcmp(name, statistic_name(statistic)))
			return true;
	for (int verdict = VERDICT_KEPT + 1; verdict < VERDICTS; verdict++)
		if (!strcmp(name, verdict_name(verdict)))
			return true;
	return !strcmp(name, "unit") || !strcmp(name, "samples") || !strcmp(name, "not_drawn") ||
	       !strcmp(name, "max_left_out") || !strcmp(name, "probe_cost");
}

bool summary_has_verdict(const struct summary *summary, enum verdict verdict)
{
	for (size_t i = 0; i < summary->row_count; i++)
		if (summary->rows[i]->verdicts[verdict])
			return true;
	return false;
}

/* Programs always get the column, and people where it has something to say. */
static bool shows_probe_cost(const struct summary *summary, enum table_format format)
{
	for (size_t i = 0; i < summary->row_count; i++)
		if (!isnan(summary->rows[i]->probe_cost))
			return true;
	return format == TABLE_CSV || format == TABLE_JSON;
}

static unsigned int decimals_for(const struct summary *summary)
{
	for (size_t i = 0; i < summary->row_count; i++)
		if (!summary->rows[i]->in_cycles)
			return TIME_DECIMALS;
	return 1;
}

/* Samples are not in the statistics for a reason, or because --equalize did not draw them. */
#define NOT_DRAWN VERDICTS

struct omissions {
	int kinds[VERDICTS]; /* verdicts, or NOT_DRAWN */
	size_t count;
};

static uint64_t omitted(const struct summary_row *row, int kind)
{
	return kind == NOT_DRAWN ? row->verdicts[VERDICT_KEPT] - row->samples : row->verdicts[kind];
}

/* Programs get every reason, and people those that occur. Columns keep their places in CSV. */
static struct omissions find_omissions(const struct summary *summary, enum table_format format)
{
	struct omissions omissions = { 0 };

	for (int verdict = VERDICT_KEPT + 1; verdict < VERDICTS; verdict++) {
		if (summary->options.equalize && verdict == VERDICT_IMPLAUSIBLE)
			omissions.kinds[omissions.count++] = NOT_DRAWN;
		if (format == TABLE_CSV || format == TABLE_JSON ||
		    summary_has_verdict(summary, verdict))
			omissions.kinds[omissions.count++] = verdict;
	}
	return omissions;
}

static size_t name_omissions(struct table_column *columns, const struct omissions *omissions)
{
	for (size_t i = 0; i < omissions->count; i++)
		columns[i].name = omissions->kinds[i] == NOT_DRAWN ?
					  "not_drawn" :
					  verdict_name(omissions->kinds[i]);
	return omissions->count;
}

static void put_omissions(struct table *table, const struct summary_row *row,
			  const struct omissions *omissions)
{
	for (size_t i = 0; i < omissions->count; i++)
		table_uint(table, omitted(row, omissions->kinds[i]));
}

int write_statistics(FILE *out, enum table_format format, const struct summary *summary,
		     unsigned int statistics)
{
	struct table_column columns[3 + STATISTICS + VERDICTS] = { { .name = "samples" } };
	const bool has_probe_cost = shows_probe_cost(summary, format);
	struct omissions omissions = { 0 };
	struct table *table;
	size_t count = 1;

	/* A paper has no use for them, and a terminal no room in this table. */
	if (format != TABLE_LATEX && format != TABLE_ALIGNED)
		omissions = find_omissions(summary, format);
	for (int statistic = 0; statistic < STATISTICS; statistic++)
		if (statistics >> statistic & 1)
			columns[count++] = (struct table_column){ statistic_name(statistic),
								  decimals_for(summary) };
	count += name_omissions(columns + count, &omissions);
	columns[count++] = (struct table_column){ "max_left_out", decimals_for(summary) };
	if (has_probe_cost)
		columns[count++] = (struct table_column){ "probe_cost", TIME_DECIMALS };
	table = summary_table_begin(out, format, summary, columns, count);
	if (!table)
		return -ENOMEM;
	for (size_t i = 0; i < summary->row_count; i++) {
		const struct summary_row *row = summary->rows[i];

		summary_table_row(table, summary, row);
		table_uint(table, row->samples);
		for (int statistic = 0; statistic < STATISTICS; statistic++)
			if (statistics >> statistic & 1)
				table_real(table, row->statistics[statistic]);
		put_omissions(table, row, &omissions);
		table_real(table, row->max_left_out);
		if (has_probe_cost)
			table_real(table, row->probe_cost);
	}
	return table_end(table);
}

static int print_omissions(const struct summary *summary)
{
	struct omissions omissions = find_omissions(summary, TABLE_ALIGNED);
	struct table_column columns[VERDICTS] = { 0 };
	struct table *table;

	if (!omissions.count)
		return 0;
	puts("\nSamples left out:");
	table = summary_table_begin(stdout, TABLE_ALIGNED, summary, columns,
				    name_omissions(columns, &omissions));
	if (!table)
		return -ENOMEM;
	for (size_t i = 0; i < summary->row_count; i++) {
		uint64_t total = 0;

		for (size_t j = 0; j < omissions.count; j++)
			total += omitted(summary->rows[i], omissions.kinds[j]);
		if (!total)
			continue;
		summary_table_row(table, summary, summary->rows[i]);
		put_omissions(table, summary->rows[i], &omissions);
	}
	return table_end(table);
}

static int print_outliers(const struct summary *summary)
{
	int err;

	putchar('\n');
	err = write_outliers(stdout, TABLE_ALIGNED, summary, false);
	for (size_t i = 0; i < summary->row_count; i++) {
		const struct summary_row *row = summary->rows[i];

		for (size_t rank = 0; rank < row->worst.count && !err; rank++) {
			const struct outlier *outlier = &row->worst.outliers[rank];

			if (!outlier->around)
				continue;
			printf("\n%s, rank %zu: %.*f %s\n", row_title(summary, row).text, rank + 1,
			       row->in_cycles ? 0 : TIME_DECIMALS, outlier->value, row_unit(row));
			err = write_surroundings(stdout, TABLE_ALIGNED, outlier);
		}
	}
	return err;
}

int print_summary(struct summary *summary, enum table_format format, unsigned int statistics,
		  bool histograms)
{
	bool worst = summary->options.worst;
	int err = 0;

	if (format == TABLE_SCHEDCAT)
		return write_schedcat(stdout, summary, __builtin_ctz(statistics));
	if (format == TABLE_ALIGNED || (!histograms && !worst))
		err = write_statistics(stdout, format, summary, statistics);
	if (!err && format == TABLE_ALIGNED)
		err = print_omissions(summary);
	if (!err && histograms)
		err = write_histograms(stdout, format, summary);
	if (err || !worst)
		return err;
	return format == TABLE_ALIGNED ?
		       print_outliers(summary) :
		       write_outliers(stdout, format, summary, format != TABLE_LATEX);
}
