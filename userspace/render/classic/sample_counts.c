// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/common.h"
#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "render/classic/sample_counts.h"
#include "render/classic/sample_names.h"
#include "render/classic/shuffling.h"

#define BLANKS " \t\r\n"
#define LINE_SIZE 512

struct count_row {
	char overhead[NAME_MAX + 1];
	uint64_t samples;
};

typedef ARRAY_OF(struct count_row) count_table;

static struct name_text overhead_of(const struct input *input)
{
	return file_key(input, "overhead", "");
}

static struct count_row *find_row(const count_table *table, const char *overhead)
{
	array_for_each(row, table)
		if (!strcmp(row->overhead, overhead))
			return row;
	return NULL;
}

/* An overhead that comes again keeps its smaller count. */
static int add_count(count_table *table, const char *overhead, uint64_t samples)
{
	struct count_row *row = find_row(table, overhead), new_row = { .samples = samples };

	if (row) {
		row->samples = MIN(row->samples, samples);
		return 0;
	}
	snprintf(new_row.overhead, sizeof(new_row.overhead), "%.*s", NAME_MAX, overhead);
	return array_add(table, new_row);
}

int print_sample_counts(const struct input *inputs, size_t count)
{
	count_table table = { 0 };
	int err = 0;

	for (size_t i = 0; i < count && !err; i++) {
		struct name_text overhead = overhead_of(&inputs[i]);

		if (*overhead.text)
			err = add_count(&table, overhead.text, sample_count(&inputs[i]));
		else
			note("%s: has no overhead= in its name, and is left out", inputs[i].path);
	}
	array_for_each(row, &table)
		if (!err)
			printf("%20s, %7" PRIu64 "\n", row->overhead, row->samples);
	free(table.items);
	return err;
}

static int parse_line(count_table *table, char *line, const char *path, size_t number)
{
	char *rest, *overhead = strtok_r(line, "," BLANKS, &rest);
	char *digits = strtok_r(NULL, "," BLANKS, &rest);
	uint64_t samples;

	if (!overhead || *overhead == '#')
		return 0;
	if (!digits || parse_count(digits, INT64_MAX, &samples) || strtok_r(NULL, BLANKS, &rest))
		return fail(EINVAL,
			    "%s: line %zu is not 'OVERHEAD, COUNT', as ft-count-samples writes",
			    path, number);
	return add_count(table, overhead, samples);
}

static int read_counts(count_table *table, const char *path)
{
	FILE *file = fopen(path, "re");
	char line[LINE_SIZE];
	int err = 0;

	if (!file)
		return fail_errno(errno, "%s", path);
	for (size_t number = 1; !err && fgets(line, sizeof(line), file); number++) {
		if (!*line || (!strchr(line, '\n') && !feof(file)))
			err = fail(EINVAL, "%s: is no table from ft-count-samples", path);
		else
			err = parse_line(table, line + text_mark_length(line, strlen(line)), path,
					 number);
	}
	if (!err && ferror(file))
		err = fail_errno(errno, "%s", path);
	fclose(file);
	return err || table->count ? err : fail(EINVAL, "%s: has no counts", path);
}

static int select_overhead(const struct count_row *row, const struct input *inputs, size_t count)
{
	size_t total = 0, number = 0;
	int err = 0;

	if (!row->samples) {
		printf("[EE] Cutoff for %s is zero.\n", row->overhead);
		return 0;
	}
	printf("%s -> %8" PRIu64 "\n", row->overhead, row->samples);
	for (size_t i = 0; i < count; i++)
		total += !strcmp(overhead_of(&inputs[i]).text, row->overhead);
	for (size_t i = 0; i < count && !err; i++) {
		if (strcmp(overhead_of(&inputs[i]).text, row->overhead) != 0)
			continue;
		printf("[%zu/%zu] %s\n", ++number, total, basename(inputs[i].path));
		err = shuffle_and_truncate(&inputs[i], row->samples, NULL);
	}
	return err;
}

int select_samples(const char *path, const struct input *inputs, size_t count)
{
	count_table table = { 0 };
	int err = read_counts(&table, path);

	for (size_t i = 0; i < count && !err; i++)
		if (!find_row(&table, overhead_of(&inputs[i]).text))
			note("%s: its overhead has no count in %s, so it is left out",
			     inputs[i].path, path);
	array_for_each(row, &table)
		err = err ?: select_overhead(row, inputs, count);
	free(table.items);
	return err;
}
