// SPDX-License-Identifier: GPL-2.0-only
#include "base/common.h"
#include "cli/options/classic_args.h"
#include "render/classic/combining.h"

#define MAX_KEYS 64
#define OPTION_STD 0x400

static struct {
	const char *keys[MAX_KEYS];
	size_t key_count;
} args;

static const struct argp_option options[] = {
	{ "task-count", 'n', NULL, 0, "Combine files that differ in n=", 0 },
	{ "cpu", 'c', NULL, 0, "... in cpu=", 0 },
	{ "msg", 'm', NULL, 0, "... in msg=", 0 },
	{ "seq", 's', NULL, 0, "... in seq=", 0 },
	{ "util", 'u', NULL, 0, "... in u=", 0 },
	{ "locks", 'l', NULL, 0, "... in locks=", 0 },
	{ "custom", 'x', "KEY", 0, "... in KEY=", 0 },
	{ "std", OPTION_STD, NULL, 0, "The same as -n -c -m -s -u", 0 },
	{ 0 },
};

static void add_key(struct argp_state *state, const char *key)
{
	if (args.key_count == MAX_KEYS)
		argp_error(state, "give at most %d keys", MAX_KEYS);
	else
		args.keys[args.key_count++] = key;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	static const struct {
		int option;
		bool is_standard;
		const char *key;
	} known[] = { { 'n', true, "n" },   { 'c', true, "cpu" }, { 'm', true, "msg" },
		      { 's', true, "seq" }, { 'u', true, "u" },	  { 'l', false, "locks" } };
	size_t before = args.key_count;

	if (key == ARGP_KEY_END && !before)
		argp_error(state, "say which keys to combine over, as with --std");
	if (key == 'x')
		add_key(state, arg);
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (key == known[i].option || (key == OPTION_STD && known[i].is_standard))
			add_key(state, known[i].key);
	return args.key_count > before ? 0 : ARGP_ERR_UNKNOWN;
}

static int combine(struct runs *runs)
{
	return require_files(runs, SAMPLE_FILES) ?:
		       combine_sample_files(runs->inputs, runs->input_count, args.keys,
					    args.key_count);
}

COMMAND(combine, .name = "ft-combine-samples", CLASSIC_NAME,
	.argp = { .options = options,
		  .parser = parse_option,
		  .args_doc = "FILE...",
		  .doc = "Add each file of samples to combined-NAME, where NAME is its own without some keys.\v"
			 "A file that was added before counts only once." },
	.may_repeat = true, .work = combine);
