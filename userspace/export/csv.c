// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>

#include "base/common.h"
#include "base/decimal.h"
#include "base/message.h"
#include "base/progress.h"
#include "input/reader.h"
#include "input/result_file.h"
#include "export/export.h"
#include "render/table.h"

#define HEADER "overhead,unit,value,ts,cpu,pid,file\n"

/* Durations recur, and spelling a real costs more than the rest of its row. */
#define MAX_SPELLINGS (1 << 16)
/* A small input would spend its time on page faults in a table of that size. */
#define INPUT_BYTES_PER_SPELLING 256

struct listing {
	uint64_t *verdicts; /* of the wanted kinds, in all sources */
	struct table *table;
	const struct sample_source *source;
	struct name_text file;
	struct sample_kind *kinds;
	struct table_memo *spellings;
	size_t spelling_count; /* a power of two */
	struct table_memo file_memo;
};

static char *encode(char *at, const struct sample *sample, struct leading_digits *digits)
{
	at = sample_line_begin(at, digits, sample->time, sample->end);
	if (sample->duration & DURATION_IS_FLOAT)
		at = decimal_put_real(at, duration_ticks(sample->duration));
	else
		at = decimal_put(at, sample->duration);
	*at++ = '\n';
	return at;
}

static void put_value(const struct listing *listing, const struct sample *sample)
{
	size_t slot = (sample->duration + sample->event * 3571ULL) & (listing->spelling_count - 1);
	struct table_memo *memo =
		table_memo_for(&listing->spellings[slot], sample->duration, sample->event);
	const struct sample_kind *kind = &listing->kinds[sample->event];

	if (table_recall(listing->table, memo))
		return;
	table_text(listing->table, kind->name);
	table_text(listing->table, unit_name(kind->hz));
	table_real(listing->table, ticks_in_unit(duration_ticks(sample->duration), kind->hz));
	table_remember(listing->table, memo);
}

static int list_samples(void *context, const struct sample *samples, size_t count)
{
	struct listing *listing = context;
	struct table *table = listing->table;

	for (const struct sample *sample = samples; sample < samples + count; sample++) {
		const struct sample_kind *kind = &listing->kinds[sample->event];

		listing->verdicts[sample->verdict] += kind->wanted;
		if (sample->verdict != VERDICT_KEPT || !kind->wanted)
			continue;
		put_value(listing, sample);
		table_int_if(table, source_has_times(listing->source), (int64_t)sample->time);
		table_int_if(table, source_has_times(listing->source), sample->cpu);
		table_int_if(table, sample_has_pid(kind, sample->pid),
			     sample_pid(listing->source, sample));
		if (!table_recall(table, &listing->file_memo)) {
			table_text(table, listing->file.text);
			table_remember(table, &listing->file_memo);
		}
	}
	return table_error(table);
}

static int list_source(struct table *table, const struct sample_source *source, uint64_t *verdicts)
{
	static const struct sample_visitor visitor = { .visit = list_samples, .placed = true };
	struct listing listing = { .verdicts = verdicts,
				   .table = table,
				   .source = source,
				   .file = sample_source_name(source),
				   .kinds = calloc(sample_kind_count(source) + 1,
						   sizeof(struct sample_kind)),
				   .spelling_count = MAX_SPELLINGS };
	int err;

	while (listing.spelling_count > 1 + source->input->size / INPUT_BYTES_PER_SPELLING)
		listing.spelling_count /= 2;
	listing.spellings = calloc(listing.spelling_count, sizeof(struct table_memo));
	for (size_t i = 0; listing.kinds && i < sample_kind_count(source); i++)
		listing.kinds[i] = sample_kind(source, i);
	err = listing.kinds && listing.spellings ? samples_scan(source, &visitor, &listing) :
						   fail_errno(ENOMEM, "%s", source->input->path);
	free(listing.spellings);
	free(listing.kinds);
	return err;
}

static int list_sources(FILE *out, const struct sample_sources *all)
{
	static const struct table_column columns[] = {
		{ "overhead", 0 }, { "unit", 0 }, { "value", 0 }, { "ts", 0 },
		{ "cpu", 0 },	   { "pid", 0 },  { "file", 0 },
	};
	struct table *table = table_begin(out, TABLE_CSV, columns, ARRAY_SIZE(columns));
	uint64_t verdicts[VERDICTS] = { 0 };
	int err = 0, end_err;

	if (!table)
		return -ENOMEM;
	for (size_t i = 0; i < all->count && !err; i++)
		err = list_source(table, &all->items[i], verdicts);
	end_err = table_end(table);
	if (!err && !end_err)
		note_no_samples(all, verdicts);
	return err ? err : end_err;
}

static int export_table(const struct export_request *request)
{
	struct sample_sources all;
	struct result_file file;
	int err = sample_sources_open(&all, &request->runs, &request->samples) ?:
			  result_open(&file, request->path, HEADER, &request->runs);

	if (!err) {
		if (file.stream != stdout)
			scan_progress_begin(request->runs.inputs, request->runs.input_count);
		err = result_close(&file, list_sources(file.stream, &all));
		progress_end();
		sample_sources_warn(&all);
	}
	sample_sources_close(&all);
	return err;
}

static int export_csv(const struct export_request *request)
{
	if (!strcmp(request->path, "-") || has_extension(request->path, ".csv"))
		return export_table(request);
	return sample_files_write(request, &(struct sample_encoding){ ".csv", .leaves_cache = true,
								      .encode = encode });
}

EXPORTER(
	csv, .name = "csv",
	.summary =
		"A directory of BASE_overhead=NAME.csv as ft2csv writes them; or, if PATH is FILE.csv or -, one table of all samples",
	.run = export_csv);
