// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "base/message.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "base/units.h"
#include "clean/clean.h"
#include "input/cleanable.h"
#include "input/reader.h"
#include "cli/classic/ftsort.h"
#include "cli/command.h"

/* No clock runs at 10 GHz, and the slowest in use are above 10 cycles per microsecond. */
#define MAX_CYCLES_PER_NS 10

struct arguments {
	struct sanitizer_settings settings;
	bool convert;
	bool simulate;
	bool verbose;
	const char *path;
};

static const struct argp_option options[] = {
	{ NULL, 'c', "CYCLES_PER_NS", 0, "Mark implausible latencies; 2.6 for a 2.6 GHz clock", 0 },
	{ NULL, 'e', NULL, 0, "Convert from the other byte order", 0 },
	{ NULL, 's', NULL, 0, "Only count; change nothing", 0 },
	{ NULL, 'v', NULL, 0, "Explain each decision on standard output", 0 },
	{ 0 },
};

static void parse_cycles(struct argp_state *state, const char *text, double *cycles_per_ns)
{
	if (parse_number(text, cycles_per_ns) || *cycles_per_ns <= 0)
		argp_error(state, "-c takes cycles per nanosecond, such as 2.6, not '%s'", text);
	if (*cycles_per_ns > MAX_CYCLES_PER_NS)
		argp_error(
			state,
			"-c takes cycles per nanosecond, and %s looks like cycles per microsecond; try -c %g",
			text, *cycles_per_ns / 1000);
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct arguments *arguments = state->input;

	switch (key) {
	case 'c':
		parse_cycles(state, arg, &arguments->settings.cycles_per_ns);
		return 0;
	case 'e':
		arguments->convert = true;
		return 0;
	case 's':
		arguments->simulate = true;
		return 0;
	case 'v':
		arguments->verbose = true;
		return 0;
	case ARGP_KEY_ARG:
		arguments->path = arg;
		return 0;
	case ARGP_KEY_END:
		if (state->arg_num != 1)
			argp_error(state, "name one file; `preen clean' takes many");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static void explain_latencies(const struct latency_verdict *verdict)
{
	if (verdict->first == verdict->last)
		printf("marked: this latency is");
	else
		printf("marked: each latency up to record %" PRIu64 " that is", verdict->last);
	printf(" longer than the %.1f ns between its bounds on cpu %u\n", verdict->limit_ns,
	       verdict->cpu);
}

static int explain(void *observer, const struct sanitizer_decision *decision)
{
	printf("record %" PRIu64 ": ", decision->index);
	switch (decision->kind) {
	case DECISION_MOVE:
		printf("moved: seq %" PRIu32 " comes here from record %" PRIu64 "\n",
		       decision->order.seq, decision->order.from);
		break;
	case DECISION_BLOCKED_MOVE:
		printf("not moved: seq %" PRIu32 " at record %" PRIu64
		       " would pass a record of its own CPU or task\n",
		       decision->order.seq, decision->order.from);
		break;
	case DECISION_HOLE:
		printf("hole: seq %" PRIu32 " instead of %" PRIu32 "\n", decision->order.seq,
		       decision->order.expected);
		break;
	case DECISION_OUTLIER:
		printf("marked: time %" PRIu64 " is not between %" PRIu64 " and %" PRIu64
		       " on cpu %u\n",
		       decision->outlier.time, decision->outlier.previous, decision->outlier.next,
		       decision->outlier.cpu);
		break;
	case DECISION_IMPLAUSIBLE:
		explain_latencies(&decision->implausible);
		break;
	}
	return ferror(stdout) ? fail_errno(errno, "standard output") : 0;
}

static int check_input(const struct input *input, const struct arguments *arguments)
{
	if (input->is_listed && !input->packed)
		return fail(EISDIR, "%s: is a directory; name one file, or use `preen clean'",
			    arguments->path);
	if (input->format->is_one_stream && !input->size && !input->spooled)
		return 0;
	if (input_check_cleanable(input))
		return -EINVAL;
	if (arguments->convert && input->size &&
	    input->manifest.streams->big_endian == FT_BIG_ENDIAN)
		return fail(EINVAL, "%s: is in this machine's byte order already; leave out -e",
			    input->path);
	if (arguments->simulate)
		return 0;
	if (input->packed)
		return fail(
			EINVAL,
			"%s: is packed, and cannot be changed in place; unpack it, give -s, or use `preen clean -o DIR'",
			input->path);
	if (input->spooled || !strcmp(input->path, "-"))
		return fail(
			EINVAL,
			"%s: a stream cannot be changed in place; give -s, or use `preen clean -o DIR'",
			input->path);
	if (input_is_capture_member(input))
		return fail(
			EINVAL,
			"%s: is a capture's raw file, which is never changed; use `preen clean' on its directory",
			input->path);
	return 0;
}

/* The explanation is whole before anything changes, so that `| head' cannot leave half a job. */
static int explain_all(const struct record_file *raw, struct sanitizer_settings settings)
{
	struct cleaning cleaning = { .raw = raw, .settings = settings, .to = CLEAN_TO_NOWHERE };
	int err;

	cleaning.settings.observe = explain;
	err = clean_file(&cleaning);
	return !err && fflush(stdout) ? fail_errno(errno, "standard output") : err;
}

static int clean_input(const struct input *input, const struct arguments *arguments,
		       struct sanitizer_counters *counters)
{
	struct record_file raw;
	struct cleaning cleaning = { .raw = &raw,
				     .settings = arguments->settings,
				     .cores = parallel_cores(),
				     .to = arguments->simulate ? CLEAN_TO_NOWHERE : CLEAN_IN_PLACE,
				     .to_native = arguments->convert };
	int err = stream_open_raw(&raw, input, input->manifest.streams);

	if (err)
		return err;
	if (raw.foreign && raw.size && !arguments->convert)
		note("%s: is in the other byte order, and stays so without -e", raw.path);
	if (arguments->verbose)
		err = explain_all(&raw, arguments->settings);
	progress_begin(raw.size);
	if (!err)
		err = clean_file(&cleaning);
	progress_end();
	*counters = cleaning.counters;
	close(raw.fd);
	return err;
}

static void print_summary(FILE *out, const struct sanitizer_counters *counters, uint64_t size,
			  int64_t ns)
{
	double megabytes = (double)size / MIB, seconds = (double)MAX(ns, 1) / NS_PER_S;

	fprintf(out,
		"Total           : %10" PRIu64 "\n"
		"Holes           : %10" PRIu64 "\n"
		"Reordered       : %10" PRIu64 "\n"
		"Non-monotonic   : %10" PRIu64 "\n"
		"Seq. constraint : %10" PRIu64 "\n"
		"Implausible     : %10" PRIu64 "\n"
		"Size            : %10.2f Mb\n"
		"Time            : %10.2f s\n"
		"Throughput      : %10.2f Mb/s\n",
		counters->records, counters->holes, counters->reordered, counters->non_monotonic,
		counters->blocked_moves, counters->implausible, megabytes, seconds,
		megabytes / seconds);
}

static int sort_input(const struct input *input, const struct arguments *arguments, FILE *summary)
{
	int64_t start = clock_ns(CLOCK_MONOTONIC);
	struct sanitizer_counters counters;
	int err = check_input(input, arguments) ?: clean_input(input, arguments, &counters);

	if (!err)
		print_summary(summary, &counters, input->size, clock_ns(CLOCK_MONOTONIC) - start);
	return err;
}

int ftsort_plainly(const struct input *input)
{
	return sort_input(input, &(struct arguments){ .path = input->path }, stdout);
}

static int run(int argc, char **argv)
{
	static const struct argp argp = {
		.options = options,
		.parser = parse_option,
		.args_doc = "FILE",
		.doc = "Clean an overhead trace in place.\v"
		       "The changes are permanent. `preen clean' leaves the file as it is, and writes a second.",
	};
	struct arguments arguments = { 0 };
	struct input input;
	int err;

	argp_err_exit_status = STATUS_FAILURE;
	argp_parse(&argp, argc, argv, 0, NULL, &arguments);
	if (input_open(&input, arguments.path, &(struct input_options){ 0 }))
		return STATUS_FAILURE;
	err = sort_input(&input, &arguments, stderr);
	input_close(&input);
	return status_of(err);
}

COMMAND(ftsort, .name = "ftsort", .drop_in = true, .run = run);
