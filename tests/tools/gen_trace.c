// SPDX-License-Identifier: GPL-2.0-only
/* Writes a seeded overhead trace to stdout. */
#include <argp.h>
#include <string.h>
#include <unistd.h>

#include "support/trace_generator.h"
#include "base/common.h"
#include "base/files.h"
#include "base/message.h"
#include "base/units.h"
#include "core/byte_order.h"

enum key {
	SEED = 256,
	CPU,
	CPUS,
	SHAPE,
	LOCKS,
	MSG,
	FOREIGN,
	PERFECT,
	DISORDER,
	HOLES,
	OUTLIERS
};

struct arguments {
	struct trace_recipe recipe;
	bool foreign;
	bool disorder_given;
};

static const struct argp_option options[] = {
	{ "seed", SEED, "N", 0, "default 1", 0 },
	{ "cpu", CPU, "N", 0, "the first CPU's number; default 0", 0 },
	{ "cpus", CPUS, "N", 0, "how many CPUs share the stream; default 1", 0 },
	{ "shape", SHAPE, "NAME", 0, "all-holes, silent-cpu, unbounded or late-bound", 0 },
	{ "locks", LOCKS, NULL, 0, "add system calls, locks and suspensions", 0 },
	{ "msg", MSG, NULL, 0, "only IPI pairs", 0 },
	{ "foreign", FOREIGN, NULL, 0, "in the other byte order", 0 },
	{ "perfect", PERFECT, NULL, 0, "no faults but those that later options ask for", 0 },
	{ "disorder", DISORDER, "CHANCE", 0, "default 0.03 with several CPUs, else 0", 0 },
	{ "holes", HOLES, "CHANCE", 0, "default 0.0001", 0 },
	{ "outliers", OUTLIERS, "CHANCE", 0, "default 0.0001", 0 },
	{ 0 },
};

static uint64_t count_of(struct argp_state *state, const char *text, uint64_t max)
{
	uint64_t count = 0;

	if (parse_count(text, max, &count))
		argp_error(state, "bad number '%s'", text);
	return count;
}

static double chance_of(struct argp_state *state, const char *text)
{
	double chance = 0;

	if (parse_number(text, &chance) || chance > 1)
		argp_error(state, "bad chance '%s'", text);
	return chance;
}

static enum trace_shape shape_of(struct argp_state *state, const char *text)
{
	static const char *const names[TRACE_SHAPES] = { "ordinary", "all-holes", "silent-cpu",
							 "unbounded", "late-bound" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(text, names[i]))
			return (enum trace_shape)i;
	argp_error(state, "no shape '%s'", text);
	return TRACE_ORDINARY;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct arguments *arguments = state->input;
	struct trace_recipe *recipe = &arguments->recipe;
	uint64_t bytes = 0;

	switch (key) {
	case SEED:
		recipe->seed = count_of(state, arg, UINT64_MAX);
		return 0;
	case CPU:
		recipe->first_cpu = count_of(state, arg, FT_MAX_CPUS - 1);
		return 0;
	case CPUS:
		recipe->cpus = count_of(state, arg, FT_MAX_CPUS);
		return 0;
	case SHAPE:
		recipe->shape = shape_of(state, arg);
		return 0;
	case LOCKS:
		recipe->locks = true;
		return 0;
	case MSG:
		recipe->messages = true;
		return 0;
	case FOREIGN:
		arguments->foreign = true;
		return 0;
	case PERFECT:
		recipe->disorder = recipe->holes = recipe->outliers = recipe->implausible = 0;
		arguments->disorder_given = true;
		return 0;
	case DISORDER:
		recipe->disorder = chance_of(state, arg);
		arguments->disorder_given = true;
		return 0;
	case HOLES:
		recipe->holes = chance_of(state, arg);
		return 0;
	case OUTLIERS:
		recipe->outliers = chance_of(state, arg);
		return 0;
	case ARGP_KEY_ARG:
		if (parse_size(arg, &bytes))
			argp_error(state, "bad size '%s'", arg);
		recipe->records = bytes / sizeof(struct ft_record);
		return 0;
	case ARGP_KEY_END:
		if (state->arg_num != 1 || !recipe->cpus)
			argp_usage(state);
		if (!arguments->disorder_given)
			recipe->disorder = trace_recipe_default(0, 0, recipe->cpus).disorder;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

int main(int argc, char **argv)
{
	static const struct argp argp = {
		.options = options,
		.parser = parse_option,
		.args_doc = "SIZE",
		.doc = "Write SIZE (4096, 256M) bytes of overhead records, timed at 2.6 GHz.",
	};
	static struct ft_record records[65536];
	struct arguments arguments = { .recipe = trace_recipe_default(1, 0, 1) };
	struct trace_generator *generator;
	size_t count;
	int err = 0;

	argp_parse(&argp, argc, argv, 0, NULL, &arguments);
	generator = trace_generator_new(&arguments.recipe);
	while (!err && (count = trace_generator_read(generator, records, ARRAY_SIZE(records)))) {
		if (arguments.foreign)
			ft_records_to_foreign(records, records, count);
		err = write_fully(STDOUT_FILENO, records, count * sizeof(*records), FILE_POSITION);
	}
	trace_generator_free(generator);
	if (err)
		fail_errno(-err, "standard output");
	return err != 0;
}
