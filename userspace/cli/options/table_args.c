// SPDX-License-Identifier: GPL-2.0-only
#include "cli/options/options.h"
#include "render/table.h"

enum {
	OPTION_FORMAT = 0x200,
	OPTION_JSON
};

#define JSON_OPTION                                                          \
	{                                                                    \
		"json", OPTION_JSON, NULL, 0, "The same as --format json", 0 \
	}

/* The @names are in the order of enum table_format. */
static error_t parse_among(const char *const *names, int key, const char *arg,
			   struct argp_state *state)
{
	enum table_format *format = state->input;

	if (key == OPTION_FORMAT)
		*format = option_choose(state, "--format", arg, names);
	else if (key == OPTION_JSON)
		*format = TABLE_JSON;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	static const char *const names[] = { "table", "csv", "json", NULL };

	return parse_among(names, key, arg, state);
}

static error_t parse_paper_option(int key, char *arg, struct argp_state *state)
{
	static const char *const names[] = { "table", "csv", "json", "latex", "schedcat", NULL };

	return parse_among(names, key, arg, state);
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
