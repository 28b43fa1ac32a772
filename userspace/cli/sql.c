// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "sql/database.h"
#include "cli/command.h"
#include "sql/session.h"

enum key {
	TIMER = 256,
};

static struct session_request args;

static int query(struct runs *runs)
{
	int err = session_run(runs, &args);

	free(args.queries.items);
	return err;
}

static bool reads_standard_input(const struct input_args *inputs)
{
	for (size_t i = 0; i < inputs->count; i++)
		if (!strcmp(inputs->paths[i], "-"))
			return true;
	return false;
}

static const struct argp_option options[] = {
	{ "query", 'q', "SQL", 0, "Run this, not what is on standard input; repeatable", 0 },
	{ "timer", TIMER, NULL, 0, "Say how long each statement took", 0 },
	{ 0 },
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	switch (key) {
	case 'q':
		if (array_add(&args.queries, arg))
			argp_failure(state, STATUS_FAILURE, ENOMEM, "-q");
		return 0;
	case ARGP_KEY_END:
		if (!args.queries.count && reads_standard_input(state->input))
			argp_error(state, "standard input is the trace, so give the query with -q");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

/* Adds each table and its columns to the end of --help. */
static char *list_tables(int key, const char *text, void *input)
{
	char *list = NULL;
	size_t size;
	FILE *out = key == ARGP_KEY_HELP_POST_DOC ? open_memstream(&list, &size) : NULL;

	if (!out)
		return (char *)text;
	fputs(text, out);
	for (const struct sql_table *const *table = database_tables; *table; table++) {
		fprintf(out, "\n\n%s:", (*table)->name);
		for (size_t i = 0; i < (*table)->column_count; i++)
			fprintf(out, " %s", (*table)->columns[i].name);
	}
	fclose(out);
	return list;
}

COMMAND(sql, .name = "sql", .summary = "Query records, samples and the schedule with SQL",
	.argp = { .options = options,
		  .parser = parse_option,
		  .help_filter = list_tables,
		  .doc = "Query captures, traces and logs with SQLite. Times are ns on one timeline.\v"
			 "percentile(X, P) and median(X) are added to SQLite's functions. The tables:" },
	.reads_tasks = true, .plain = { { TIMER, .flag = &args.timer } },
	.shared = { { &sample_argp, &args.samples }, { &table_argp, &args.format } },
	.work = query);
