// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <unistd.h>

#include "base/common.h"
#include "base/message.h"
#include "base/text.h"
#include "sql/database.h"
#include "sql/session.h"

/* An error message is cut after this many bytes. */
#define MAX_MESSAGE 400

struct session {
	const struct session_request *request;
	struct database database;
	bool printed; /* An earlier result is above, so a blank line comes before the next. */
};

/* SQLite's messages quote the query and values from the trace, so they are made printable. */
static int report_error(const struct session *session)
{
	const char *message = sqlite3_errmsg(session->database.db);
	bool unknown_name = !strncmp(message, "no such", strlen("no such"));
	char printable[TEXT_ESCAPED_SIZE(MAX_MESSAGE)];

	text_printable(printable, message, strnlen(message, MAX_MESSAGE));
	return fail(EINVAL, "%s%s", printable,
		    unknown_name ? "; `preen sql --help' lists tables and columns" : "");
}

/* The connection has no mutex, so SQLite allows a column's value to be read like any other. */
static void put_cell(struct table *table, sqlite3_value *value)
{
	int type = sqlite3_value_type(value);

	if (type == SQLITE_INTEGER) {
		table_int(table, sqlite3_value_int64(value));
	} else if (type == SQLITE_FLOAT) {
		table_real(table, sqlite3_value_double(value));
	} else if (type == SQLITE_NULL) {
		table_null(table);
	} else {
		const char *bytes = sqlite3_value_blob(value);

		table_bytes(table, bytes ? bytes : "", sqlite3_value_bytes(value));
	}
}

static struct table *begin_result(struct session *session, sqlite3_stmt *statement, int count)
{
	struct table_column columns[count];

	for (int i = 0; i < count; i++) {
		const char *name = sqlite3_column_name(statement, i);

		columns[i] = (struct table_column){ .name = name ? name : "" };
	}
	if (session->printed && session->request->format == TABLE_ALIGNED)
		putchar('\n');
	session->printed = true;
	return table_begin(stdout, session->request->format, columns, count);
}

/* The first step comes before the heading, so a statement that fails at once prints nothing. */
static int run_statement(struct session *session, sqlite3_stmt *statement)
{
	int status = sqlite3_step(statement), count = sqlite3_column_count(statement), err = 0;

	if (count && (status == SQLITE_ROW || status == SQLITE_DONE)) {
		struct table *table = begin_result(session, statement, count);
		bool is_empty = status == SQLITE_DONE;

		if (!table)
			return -ENOMEM;
		for (; status == SQLITE_ROW && !table_error(table);
		     status = sqlite3_step(statement))
			for (int i = 0; i < count; i++)
				put_cell(table, sqlite3_column_value(statement, i));
		err = table_end(table);
		if (is_empty && !err && !session->database.data.err)
			note("no row matches the query");
	}
	/* Some pragmas give rows without columns. */
	while (!err && status == SQLITE_ROW)
		status = sqlite3_step(statement);
	if (!err && status != SQLITE_DONE)
		return report_error(session);
	return err ? err : session->database.data.err;
}

/* Runs each statement in @text, up to the first that fails. */
static int run_text(struct session *session, const char *text)
{
	int err = 0;

	while (*text && !err) {
		int64_t start = clock_ns(CLOCK_MONOTONIC);
		sqlite3_stmt *statement;

		if (sqlite3_prepare_v2(session->database.db, text, -1, &statement, &text) !=
		    SQLITE_OK)
			return report_error(session);
		/* Blanks and comments give no statement. */
		if (!statement)
			continue;
		err = run_statement(session, statement);
		sqlite3_finalize(statement);
		if (!err && session->request->timer)
			note("%.3f ms", (double)(clock_ns(CLOCK_MONOTONIC) - start) / NS_PER_MS);
	}
	return err;
}

/* Runs all of standard input. Reading up to a NUL byte also detects UTF-16 and binary files. */
static int run_script(struct session *session)
{
	char *text = NULL;
	size_t size;
	ssize_t length = getdelim(&text, &size, '\0', stdin);
	int err = 0;

	if (ferror(stdin))
		err = fail_errno(errno, "standard input");
	else if (length <= 0)
		err = fail(EINVAL, "no query: give one with -q, or on standard input");
	else if (!text[length - 1])
		err = fail(EINVAL, "standard input holds a NUL byte: queries are UTF-8 text");
	else
		err = run_text(session, text);
	free(text);
	return err;
}

/* The tables stay loaded from one query to the next, and a mistake does not end the prompt. */
static int run_prompt(struct session *session)
{
	sqlite3_str *pending = sqlite3_str_new(NULL);
	char *line = NULL;
	size_t size;
	bool more = true;

	note("end each query with a semicolon, and leave with Ctrl-D");
	while (more) {
		const char *text;

		fputs(sqlite3_str_length(pending) ? "...> " : "sql> ", stderr);
		more = getline(&line, &size, stdin) > 0;
		if (more)
			sqlite3_str_appendall(pending, line);
		text = sqlite3_str_value(pending);
		if (text && (!more || sqlite3_complete(text) || !text[strspn(text, " \t\r\n")])) {
			session->printed = false;
			run_text(session, text);
			sqlite3_str_reset(pending);
		}
	}
	fputc('\n', stderr);
	sqlite3_free(sqlite3_str_finish(pending));
	free(line);
	return 0;
}

int session_run(struct runs *runs, const struct session_request *request)
{
	struct session session = { .request = request };
	int err = database_open(&session.database, runs, &request->samples);

	if (!err && !request->queries.count)
		err = isatty(STDIN_FILENO) ? run_prompt(&session) : run_script(&session);
	array_for_each(query, &request->queries)
		err = err ?: run_text(&session, *query);
	database_close(&session.database);
	return err;
}
