// SPDX-License-Identifier: GPL-2.0-only
/* ft2csv and ft-extract-samples: the samples in overhead traces. */
#include <unistd.h>

#include "base/files.h"
#include "base/message.h"
#include "base/parallel.h"
#include "base/units.h"
#include "cli/options/classic_args.h"
#include "render/classic/extracted_files.h"
#include "render/classic/extraction.h"
#include "render/classic/record_dump.h"

/*
 * By LITMUS^RT's convention, pairs below the first are matched by pid, and none is from the last.
 */
#define FIRST_CPU_PAIR_ID 100
#define FIRST_VALUE_ID 200

static struct {
	struct extraction extraction;
	const char *event;
	bool lists;
	bool all_tasks;
	enum event_kind matching; /* EVENT_UNUSED leaves it to the event */
} args;

static const struct argp_option options[] = {
	{ NULL, 'r', NULL, 0, "Write the durations alone, as native float32", 0 },
	{ NULL, 'b', NULL, 0, "Keep pairs that involve no real-time task", 0 },
	{ NULL, 'x', NULL, 0, "Keep pairs that an interrupt disturbed", 0 },
	{ NULL, 'i', NULL, 0, "Drop pairs with another record of their CPU inside", 0 },
	{ NULL, 's', "N", 0, "By pid, pass over N of the task's records inside a pair", 0 },
	{ NULL, 'a', "CPU", 0, "Leave out this CPU", 0 },
	{ NULL, 'o', "CPU", 0, "Leave out all other CPUs", 0 },
	{ NULL, 'p', NULL, 0, "Match START and END by pid", 0 },
	{ NULL, 'e', NULL, 0, "Match START and END by CPU", 0 },
	{ NULL, 'l', NULL, 0, "Only list the kinds of record in FILE", 0 },
	{ 0 },
};

static uint8_t parse_byte(struct argp_state *state, int key, const char *arg)
{
	uint64_t value = 0;

	option_require(state, parse_count(arg, UINT8_MAX, &value), (char[]){ '-', (char)key, '\0' },
		       "a number up to 255", arg);
	return value;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct extraction *extraction = &args.extraction;

	switch (key) {
	case 's':
		extraction->max_skipped = parse_byte(state, key, arg);
		return 0;
	case 'a':
	case 'o':
		for (int cpu = 0, given = parse_byte(state, key, arg); cpu < FT_MAX_CPUS; cpu++)
			extraction->avoided_cpus[cpu] |= (cpu == given) == (key == 'a');
		return 0;
	case 'p':
	case 'e':
		args.matching = key == 'p' ? EVENT_PID_PAIR : EVENT_CPU_PAIR;
		return 0;
	case ARGP_KEY_ARG:
		if (args.event || args.lists)
			return ARGP_ERR_UNKNOWN;
		args.event = arg;
		return 0;
	case ARGP_KEY_END:
		if (((const struct input_args *)state->input)->count != 1)
			argp_error(state,
				   args.lists ? "name one file" : "name an event and one file");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

/* A number that no event has is taken for the START of a fork's pair. */
static int find_event(const struct event_table *table, const char *name, struct event *found)
{
	const struct event *event = event_by_name(table, name);
	int id = event ? event->id : event_record_id(table, name);
	uint64_t number;

	if (id < 0 && !parse_count(name, FT_MARKED, &number))
		id = (int)number;
	if (id < 0)
		return fail(EINVAL,
			    "there is no event '%s'; `ft2csv -l FILE' names those in a file", name);
	*found = table->events[id];
	if (FT_END(id) < FIRST_VALUE_ID && !event_by_id(table, id) &&
	    !event_by_id(table, FT_END(id)))
		*found = (struct event){ .id = id,
					 .kind = id < FIRST_CPU_PAIR_ID ? EVENT_PID_PAIR :
									  EVENT_CPU_PAIR };
	if (event_is_pair(found) || found->kind == EVENT_VALUE)
		return 0;
	return fail(EINVAL, "'%s' is neither the START of a pair nor a single value", name);
}

static void apply_options(struct event *event)
{
	bool is_by_pid = event->kind != EVENT_CPU_PAIR;

	if (!event_is_pair(event))
		return;
	event->any_task = args.all_tasks;
	if (args.matching == EVENT_CPU_PAIR || (args.matching && !is_by_pid))
		event->kind = args.matching;
}

static int write_out(void *context, unsigned int event, const void *bytes, size_t size)
{
	int err = write_fully(STDOUT_FILENO, bytes, size, FILE_POSITION);

	return err ? fail_errno(-err, "standard output") : 0;
}

static int print_samples(const struct input *input)
{
	struct extraction *extraction = &args.extraction;
	static struct event_table table;
	struct event event = { 0 };
	int err = find_event(&input->manifest.events, args.event, &event);

	if (err)
		return err;
	apply_options(&event);
	table.events[event.id] = event;
	extraction->input = input;
	extraction->events = &table;
	extraction->write = write_out;
	extraction->has_spare_core = parallel_cores() > 1;
	err = extraction_run(extraction);
	if (!err && event_is_pair(&event) && !extraction->has_record[FT_END(event.id)])
		fprintf(stderr, "Event %s not present.\n", args.event);
	else if (!err)
		print_extraction_counters(extraction, event.id);
	return err;
}

static int convert(struct runs *runs)
{
	int err = require_files(runs, OVERHEAD_FILES);

	if (!err && runs->input_count > 1)
		return fail(EINVAL, "%s and %s are two traces; name one file", runs->inputs[0].path,
			    runs->inputs[1].path);
	return err ?: args.lists ? print_record_kinds(runs->inputs) : print_samples(runs->inputs);
}

static int extract(struct runs *runs)
{
	return require_files(runs, OVERHEAD_FILES) ?:
		       extract_sample_files(runs->inputs, runs->input_count);
}

COMMAND(ft2csv, .name = "ft2csv", CLASSIC_NAME,
	.argp = { .options = options,
		  .parser = parse_option,
		  .args_doc = "EVENT FILE\n-l FILE",
		  .doc = "Print the start, the end and the duration of each sample of EVENT, such as CXS.\v"
			 "FILE is not cleaned: run ftsort on it first." },
	.plain = { { 'r', .flag = &args.extraction.as_floats },
		   { 'b', .flag = &args.all_tasks },
		   { 'x', .flag = &args.extraction.keep_interrupted },
		   { 'i', .flag = &args.extraction.drop_interleaved },
		   { 'l', .flag = &args.lists } },
	.work = convert);

COMMAND(extract, .name = "ft-extract-samples", CLASSIC_NAME,
	.argp = { .args_doc = "FILE...",
		  .doc = "Write the samples in each X.bin to X_overhead=NAME.float32, in this directory.\v"
			 "The files are not cleaned: run ft-sort-traces on them first." },
	.may_repeat = true, .work = extract);
