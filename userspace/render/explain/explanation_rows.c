// SPDX-License-Identifier: GPL-2.0-only
#include "base/common.h"
#include "render/explain/explanation.h"

/* @input is NULL where there is no such column. */
static void put_row(struct table *table, const struct explanations *run,
		    const struct explanation *explanation, const struct part *part,
		    const char *input)
{
	const struct job *job = &explanation->job;
	const struct thread *threads = run->schedule.threads;
	bool is_task = part->by.kind == CULPRIT_TASK;

	table_uint(table, threads[job->utid].pid);
	table_text(table, threads[job->utid].name[0] ? threads[job->utid].name : NULL);
	table_uint(table, job->number);
	table_int(table, job->release);
	table_int_if(table, job_completed(job), explained_time(explanation));
	table_text(table, cause_name(part->cause));
	table_int_if(table, is_task, is_task ? threads[part->by.id].pid : 0);
	table_text(table, culprit_name(&run->schedule, &run->survey, part->by));
	table_int(table, part->time);
	if (input)
		table_text(table, input);
}

int write_explanation_rows(FILE *out, enum table_format format, const struct explanations *runs,
			   size_t count)
{
	static const struct table_column columns[] = {
		{ "pid", 0 },	{ "name", 0 },	 { "job", 0 }, { "release", 0 }, { "response", 0 },
		{ "cause", 0 }, { "by_pid", 0 }, { "by", 0 },  { "time", 0 },	 { "input", 0 },
	};
	static const struct part no_time = { .cause = CAUSE_RUNNING };
	struct table *table = table_begin(out, format, columns, ARRAY_SIZE(columns) - (count < 2));

	if (!table)
		return -ENOMEM;
	for (const struct explanations *run = runs; run < runs + count; run++) {
		const char *input = count > 1 ? run->run->name : NULL;

		for (size_t i = 0; i < run->jobs.count && !table_error(table); i++) {
			const struct explanation *job = &run->jobs.items[i];

			array_for_each(part, &job->account.parts)
				put_row(table, run, job, part, input);
			if (!job->account.parts.count)
				put_row(table, run, job, &no_time, input);
		}
	}
	return table_end(table);
}
