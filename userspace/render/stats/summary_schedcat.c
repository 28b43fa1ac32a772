// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "base/common.h"
#include "base/message.h"
#include "base/units.h"
#include "render/stats/summary_table.h"

struct schedcat_column {
	const char *name;
	const char *parts[2]; /* the overheads that it adds up */
};

static const struct schedcat_column schedcat_columns[] = {
	{ "SCHEDULE", { "SCHED", "SCHED2" } },
	{ "CXS", { "CXS" } },
	{ "RELEASE", { "RELEASE" } },
	{ "TICK", { "TICK" } },
	{ "IPI-LATENCY", { "SEND_RESCHED" } },
	{ "RELEASE-LATENCY", { "RELEASE_LATENCY" } },
	{ "LOCK", { "LOCK" } },
	{ "UNLOCK", { "UNLOCK" } },
	{ "READ-LOCK", { "READ_LOCK" } },
	{ "READ-UNLOCK", { "READ_UNLOCK" } },
	{ "SYSCALL-IN", { "SYSCALL_IN" } },
	{ "SYSCALL-OUT", { "SYSCALL_OUT" } },
};

#define COLUMNS ARRAY_SIZE(schedcat_columns)
#define NO_MORE UINT64_MAX

/* The rows of one overhead, by task count. */
struct part {
	struct summary_row *const *rows;
	size_t count; /* 0 unless some have samples */
};

static uint64_t tasks_of(const struct summary_row *row)
{
	uint64_t tasks;

	return row->group[0] && !parse_count(row->group[0], UINT32_MAX, &tasks) ? tasks : NO_MORE;
}

static int check_rows(const struct summary *summary)
{
	for (size_t i = 0; i < summary->row_count; i++) {
		if (tasks_of(summary->rows[i]) == NO_MORE)
			return fail(EINVAL,
				    "schedcat needs the number of tasks in every name, as in n=40");
		if (summary->rows[i]->in_cycles)
			return fail(EINVAL, "schedcat needs microseconds; give --clock-rate");
		if (i && !strcmp(summary->rows[i - 1]->overhead, summary->rows[i]->overhead) &&
		    tasks_of(summary->rows[i - 1]) == tasks_of(summary->rows[i]))
			return fail(EINVAL,
				    "n=%s is also written n=%s; schedcat needs one row for it",
				    summary->rows[i - 1]->group[0], summary->rows[i]->group[0]);
	}
	return 0;
}

static struct part find_part(const struct summary *summary, const char *overhead)
{
	for (size_t i = 0, peers; overhead && i < summary->row_count; i += peers) {
		peers = summary_peers(summary, i);
		for (size_t j = 0; j < peers && !strcmp(summary->rows[i]->overhead, overhead); j++)
			if (summary->rows[i + j]->samples)
				return (struct part){ summary->rows + i, peers };
	}
	return (struct part){ 0 };
}

/* The lowest task count that is at least @from. */
static uint64_t next_tasks(const struct summary *summary, uint64_t from)
{
	uint64_t lowest = NO_MORE;

	for (size_t i = 0; i < summary->row_count; i++)
		if (tasks_of(summary->rows[i]) >= from)
			lowest = MIN(lowest, tasks_of(summary->rows[i]));
	return lowest;
}

/* schedcat has no blank cell, and a zero would promise that the overhead is free. */
static int check_part(const struct summary *summary, const struct part *part)
{
	uint64_t tasks = next_tasks(summary, 0);

	for (size_t i = 0; part->count && tasks != NO_MORE; i++) {
		if (i == part->count || tasks_of(part->rows[i]) != tasks || !part->rows[i]->samples)
			return fail(
				EINVAL,
				"%s has no sample at n=%u; leave out those inputs, or choose --events",
				part->rows[0]->overhead, (unsigned int)tasks);
		tasks = next_tasks(summary, tasks + 1);
	}
	return 0;
}

static double value_of(const struct part *part, size_t line, enum statistic statistic)
{
	return part->count ? part->rows[line]->statistics[statistic] : 0;
}

int write_schedcat(FILE *out, const struct summary *summary, enum statistic statistic)
{
	struct table_column columns[1 + COLUMNS] = { { .name = "TASK-COUNT" } };
	char missing[COLUMNS * 2 * EVENT_NAME_SIZE] = "", *end = missing;
	struct part parts[COLUMNS][2];
	uint64_t tasks = next_tasks(summary, 0);
	int err = check_rows(summary);
	struct table *table;
	size_t count = 0;

	for (size_t i = 0; i < COLUMNS && !err; i++) {
		for (int j = 0; j < 2 && !err; j++) {
			const char *overhead = schedcat_columns[i].parts[j];

			parts[count][j] = find_part(summary, overhead);
			err = check_part(summary, &parts[count][j]);
			if (overhead && !parts[count][j].count)
				end += sprintf(end, ", %s", overhead);
		}
		if (!err && (parts[count][0].count || parts[count][1].count))
			columns[++count].name = schedcat_columns[i].name;
	}
	if (err)
		return err;
	if (*missing)
		note("without samples, these count as zero in schedcat: %s", missing + 2);
	table = table_begin(out, TABLE_SCHEDCAT, columns, 1 + count);
	if (!table)
		return -ENOMEM;
	for (size_t line = 0; tasks != NO_MORE; line++, tasks = next_tasks(summary, tasks + 1)) {
		table_uint(table, tasks);
		for (size_t i = 0; i < count; i++)
			table_real(table, value_of(&parts[i][0], line, statistic) +
						  value_of(&parts[i][1], line, statistic));
	}
	return table_end(table);
}
