// SPDX-License-Identifier: GPL-2.0-only
#include "cli/options/options.h"
#include "render/table.h"

enum {
	OPTION_FORMAT = 0x200,
	OPTION_JSON
};

/* @count says how many formats a command takes, from the start of enum table_format. */
static error_t parse_among(size_t count, int key, const char *arg, struct argp_state *state)
{
	const char *names[] = { "table", "csv", "json", "latex", "schedcat", NULL };
	enum table_format *format = state->input;

	if (key != OPTION_FORMAT && key != OPTION_JSON)
		return ARGP_ERR_UNKNOWN;
	names[count] = NULL;
	*format = key == OPTION_JSON ? TABLE_JSON : option_choose(state, "--format", arg, names);
	return 0;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	return parse_among(TABLE_JSON + 1, key, arg, state);
}

static error_t parse_paper_option(int key, char *arg, struct argp_state *state)
{
	return parse_among(TABLE_SCHEDCAT + 1, key, arg, state);
}

static const struct argp_option options[] = {
	{ "json", OPTION_JSON, NULL, 0, "The same as --format json", 0 },
	{ "format", OPTION_FORMAT, "table|csv|json", 0, "How to print; the default is table", 0 },
	{ 0 },
};

static const struct argp_option paper_options[] = {
	{ "format", OPTION_FORMAT, "table|csv|json|latex|schedcat", 0,
	  "How to print; the default is table", 0 },
	{ "json", OPTION_JSON, NULL, 0, "The same as --format json", 0 },
	{ 0 },
};

const struct argp table_argp = { .options = options, .parser = parse_option };
const struct argp table_format_argp = { .options = options + 1, .parser = parse_option };
const struct argp table_paper_argp = { .options = paper_options, .parser = parse_paper_option };
