// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <math.h>

#include "base/common.h"
#include "render/stats/summary_table.h"

static const struct manifest *manifest_of(const struct outlier *outlier)
{
	return &outlier->source->input->manifest;
}

static const char *name_of(const struct outlier *outlier, const struct ft_record *record,
			   char *name)
{
	return event_record_name(&manifest_of(outlier)->events, record->event, name);
}

/* Returns the time since the sample's start, or NAN for a record without a time. */
static double offset_of(const struct outlier *outlier, const struct nearby_record *nearby)
{
	const struct manifest *manifest = manifest_of(outlier);

	if (!record_has_time(&manifest->events, &nearby->record))
		return NAN;
	return ticks_in_unit((double)(nearby->ticks - outlier->around->origin->ticks),
			     manifest->clock.hz);
}

static void put_task(struct table *table, const struct named_task *task)
{
	table_int_if(table, task->pid >= 0, task->pid);
	table_text(table, *task->name ? task->name : NULL);
}

static const struct named_task *task_of(const struct outlier *outlier)
{
	static const struct named_task nobody = { .pid = -1 };

	if (outlier->source->of_jobs)
		return &outlier->task;
	return outlier->around && outlier->around->owner ? &outlier->around->owner->task : &nobody;
}

static void put_record(struct table *table, const struct outlier *outlier,
		       const struct nearby_record *nearby)
{
	const struct ft_record *record = &nearby->record;
	bool is_value = manifest_of(outlier)->events.events[record->event].kind == EVENT_VALUE;
	char name[EVENT_RECORD_NAME_SIZE];
	bool is_end =
		nearby->index == outlier->sample.first || nearby->index == outlier->sample.last;

	table_text(table, is_end ? ">" : "");
	table_uint(table, nearby->index);
	table_real(table, offset_of(outlier, nearby));
	table_text(table, name_of(outlier, record, name));
	table_uint(table, record->cpu);
	put_task(table, &nearby->task);
	table_bool(table, ft_task_type(record) == FT_TASK_REAL_TIME);
	table_bool(table, ft_irq_flag(record));
	table_real(table, is_value ? ticks_in_unit((double)ft_time(record), 1e9) : NAN);
}

int write_surroundings(FILE *out, enum table_format format, const struct outlier *outlier)
{
	bool in_cycles = manifest_of(outlier)->clock.hz == 0;
	const struct table_column columns[] = {
		{ "", 0 },
		{ "record", 0 },
		{ in_cycles ? "offset_cycles" : "offset_us", in_cycles ? 0 : TIME_DECIMALS },
		{ "event", 0 },
		{ "cpu", 0 },
		{ "pid", 0 },
		{ "task", 0 },
		{ "rt", 0 },
		{ "irq", 0 },
		{ "latency_us", TIME_DECIMALS },
	};
	struct table *table = table_begin(out, format, columns, ARRAY_SIZE(columns));
	const struct surroundings *around = outlier->around;

	if (!table)
		return -ENOMEM;
	for (size_t i = 0; i < around->count; i++) {
		if (around->skipped && around->records[i].index == outlier->sample.last)
			for (size_t column = 0; column < ARRAY_SIZE(columns); column++)
				table_text(table, column == 1 ? "..." : "");
		put_record(table, outlier, &around->records[i]);
	}
	return table_end(table);
}

/* In one cell: "SCHED_END@-0.25 CXS_START@0 TIMER_LATENCY". */
static void put_records(struct table *table, const struct outlier *outlier)
{
	const struct surroundings *around = outlier->around;
	char text[ARRAY_SIZE(around->records) * (EVENT_RECORD_NAME_SIZE + 32)], *end = text;
	char name[EVENT_RECORD_NAME_SIZE];

	for (size_t i = 0; around && i < around->count; i++) {
		const struct nearby_record *nearby = &around->records[i];
		double offset = offset_of(outlier, nearby);

		if (around->skipped && nearby->index == outlier->sample.last)
			end = stpcpy(end, " ...");
		end += sprintf(end, " %s", name_of(outlier, &nearby->record, name));
		if (!isnan(offset))
			end += sprintf(end, "@%.9g", offset);
	}
	table_text(table, end == text ? NULL : text + 1);
}

int write_outliers(FILE *out, enum table_format format, const struct summary *summary,
		   bool with_records)
{
	bool has_cpu = summary_has_key(&summary->options, CPU_KEY);
	const struct table_column columns[] = {
		{ "rank", 0 },
		{ "value", TIME_DECIMALS },
		{ "ts", 0 },
		{ has_cpu ? NULL : "cpu", 0 },
		{ "pid", 0 },
		{ "task", 0 },
		{ "file", 0 },
		{ "record", 0 },
		{ with_records ? "records" : NULL, 0 },
	};
	struct table *table =
		summary_table_begin(out, format, summary, columns, ARRAY_SIZE(columns));

	if (!table)
		return -ENOMEM;
	for (size_t i = 0; i < summary->row_count; i++) {
		const struct outlier_list *worst = &summary->rows[i]->worst;

		for (size_t rank = 0; rank < worst->count; rank++) {
			const struct outlier *outlier = &worst->outliers[rank];
			bool has_origin = source_has_times(outlier->source);

			summary_table_row(table, summary, summary->rows[i]);
			table_uint(table, rank + 1);
			table_real(table, outlier->value);
			table_int_if(table, has_origin, (int64_t)outlier->sample.time);
			if (!has_cpu)
				table_int_if(table, has_origin, outlier->sample.cpu);
			put_task(table, task_of(outlier));
			table_text(table, sample_source_name(outlier->source).text);
			table_uint(table, outlier->sample.first);
			if (with_records)
				put_records(table, outlier);
		}
	}
	return table_end(table);
}
