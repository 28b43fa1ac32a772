// SPDX-License-Identifier: GPL-2.0-only
#include <strings.h>

#include "cli/table.h"

enum {
	OPTION_FORMAT = 0x200,
	OPTION_JSON
};

#define JSON_OPTION                                                          \
	{                                                                    \
		"json", OPTION_JSON, NULL, 0, "The same as --format json", 0 \
	}

static error_t parse_up_to(enum table_format last, int key, const char *arg,
			   struct argp_state *state)
{
	static const char *const names[] = { "table", "csv", "json", "latex", "schedcat" };
	enum table_format *format = state->input;

	if (key != OPTION_FORMAT && key != OPTION_JSON)
		return ARGP_ERR_UNKNOWN;
	for (*format = TABLE_ALIGNED; *format <= last; ++*format)
		if (!strcasecmp(key == OPTION_JSON ? "json" : arg, names[*format]))
			return 0;
	argp_error(state, "--format takes table, csv%s, not '%s'",
		   last == TABLE_JSON ? " or json" : ", json, latex or schedcat", arg);
	return EINVAL;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	return parse_up_to(TABLE_JSON, key, arg, state);
}

static error_t parse_paper_option(int key, char *arg, struct argp_state *state)
{
	return parse_up_to(TABLE_SCHEDCAT, key, arg, state);
}

static const struct argp_option options[] = {
	JSON_OPTION,
	{ "format", OPTION_FORMAT, "table|csv|json", 0, "How to print; the default is table", 0 },
	{ 0 },
};

static const struct argp_option paper_options[] = {
	{ "format", OPTION_FORMAT, "table|csv|json|latex|schedcat", 0,
	  "How to print; the default is table", 0 },
	JSON_OPTION,
	{ 0 },
};

const struct argp table_argp = { .options = options, .parser = parse_option };
const struct argp table_format_argp = { .options = options + 1, .parser = parse_option };
const struct argp table_paper_argp = { .options = paper_options, .parser = parse_paper_option };
