// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "base/common.h"
#include "base/message.h"
#include "base/units.h"
#include "cli/options/classic_args.h"
#include "input/one_schedule.h"
#include "input/result_file.h"
#include "render/classic/sample_names.h"
#include "render/plot/gantt.h"

#define NOT_GIVEN INT64_MIN
#define DEFAULT_LENGTH_NS NS_PER_S
#define MAX_MS 1e12
#define INCHES_PER_MS 0.06
#define MAX_INCHES 60

enum {
	OPTION_MARGIN = 0x400,
	OPTION_MAJOR_TICKS,
	OPTION_MINOR_TICKS,
};

/* Times are in ns. */
static struct {
	const char *path;
	int64_t from, until, length, quantum;
	bool is_relative;
	bool numbers_jobs;
	bool verbose;
} args = { .from = NOT_GIVEN, .until = NOT_GIVEN, .length = DEFAULT_LENGTH_NS };

static const struct argp_option options[] = {
	{ "output", 'o', "FILE", 0, "Where to write (default: named after the files)", 0 },
	{ "show-job-ids", 'j', NULL, 0, "Put job numbers at releases and completions", 0 },
	{ "verbose", 'v', NULL, 0, "Tell the file and the window", 0 },
	{ NULL, 0, NULL, 0, "The window, in ms on the schedule's clock:", 1 },
	{ "from", 'f', "TIME", 0,
	  "Its start (default: the task set's release, or the first record)", 0 },
	{ "until", 'u', "TIME", 0, "Its end", 0 },
	{ "length", 'l', "TIME", 0, "Its length, unless both are given (default 1000)", 0 },
	{ "relative", 'r', NULL, 0, "Count -f and -u from the task set's release", 0 },
	{ "start-on-multiple", 'q', "TIME", 0, "Round the start down to a multiple of this", 0 },
	{ NULL, 0, NULL, 0, "Accepted, and without effect:", 2 },
	{ "xscale", 'x', "N", 0, NULL, 0 },
	{ "yscale", 'y', "N", 0, NULL, 0 },
	{ "margin", OPTION_MARGIN, "N", 0, NULL, 0 },
	{ "major-ticks", OPTION_MAJOR_TICKS, "N", 0, NULL, 0 },
	{ "minor-ticks", OPTION_MINOR_TICKS, "N", 0, NULL, 0 },
	{ 0 },
};

static int64_t parse_ms(struct argp_state *state, int key, const char *arg)
{
	bool negative = *arg == '-' && (key == 'f' || key == 'u');
	double ms = 0;

	option_require(state, parse_number(arg + negative, &ms) || ms > MAX_MS,
		       (char[]){ '-', (char)key, '\0' }, "a time in ms", arg);
	return llround(ms * (negative ? -1e6 : 1e6));
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	switch (key) {
	case 'f':
		args.from = parse_ms(state, key, arg);
		return 0;
	case 'u':
		args.until = parse_ms(state, key, arg);
		return 0;
	case 'l':
		args.length = parse_ms(state, key, arg);
		return 0;
	case 'q':
		args.quantum = parse_ms(state, key, arg);
		return 0;
	case 'x':
	case 'y':
	case OPTION_MARGIN:
	case OPTION_MAJOR_TICKS:
	case OPTION_MINOR_TICKS:
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

/*
 * What the names have in common, short of the last letter of the first. Scripts expect just that.
 */
static struct name_text default_path(const struct runs *runs)
{
	struct name_text name = name_without(basename(runs->inputs->path), "");
	size_t length = MAX(strlen(name.text), 1) - 1;

	for (size_t i = 1; i < runs->input_count; i++)
		while (strncmp(name.text, basename(runs->inputs[i].path), length) != 0)
			length--;
	name.text[length] = '\0';
	name = name_without(length ? name.text : "schedule", "_cpu=");
	name_append(&name, ".pdf");
	return name;
}

static int place_window(struct window_request *window, const struct run *run)
{
	struct schedule schedule;
	int err = schedule_scan(&schedule, run, &(struct schedule_visitor){ 0 }, NULL);
	int64_t zero = schedule.system_release ?: schedule.start;
	int64_t base = args.is_relative ? zero : 0, start = zero;

	schedule_free(&schedule);
	if (args.from != NOT_GIVEN)
		start = base + args.from;
	else if (args.until != NOT_GIVEN)
		start = base + args.until - args.length;
	if (args.quantum)
		start -= (start % args.quantum + args.quantum) % args.quantum;
	*window =
		(struct window_request){ .kind = WINDOW_AT, .time = start, .length = args.length };
	if (args.until != NOT_GIVEN)
		window->length = base + args.until - start;
	return err || window->length > 0 ? err :
					   fail(EINVAL, "the window must end after it starts");
}

static int draw(struct runs *runs)
{
	struct figure figure = { .format = FIGURE_PDF, .numbers_jobs = args.numbers_jobs };
	struct window_request window;
	struct result_file file;
	struct name_text path = args.path ? name_without(args.path, "") : default_path(runs);
	int err = require_files(runs, SCHEDULE_FILES) ?: runs_join_one_schedule(runs, NAMED_ANYHOW);

	if (err)
		return err;
	if (runs->count > 1)
		return fail(EINVAL, "%s and %s are different runs; draw one at a time",
			    runs->items[0].name, runs->items[1].name);
	if (!has_schedule_to_draw(runs->items))
		return fail(ENODATA, "%s: has no records to draw", runs->inputs->path);
	err = place_window(&window, runs->items) ?:
		      result_open(&file, path.text, FIGURE_SIGNATURE, runs);
	if (err)
		return err;
	if (args.verbose)
		printf("[II] File: %s\n[II] Window: %.4fs to %.4fs\n", path.text,
		       (double)window.time / 1e9, (double)(window.time + window.length) / 1e9);
	figure.width =
		fmin(fmax((double)window.length / 1e6 * INCHES_PER_MS, PAGE_WIDTH), MAX_INCHES);
	err = figure_begin(&figure);
	if (!err)
		err = figure_end(&figure, file.stream,
				 plot_schedules(&figure, runs->items, 1, &window));
	return result_close(&file, err);
}

COMMAND(st_draw, .name = "st-draw", CLASSIC_NAME,
	.argp = { .options = options,
		  .parser = parse_option,
		  .args_doc = "FILE...",
		  .doc = "Draw a window of the schedule in sched_trace files as a PDF, with gnuplot." },
	.plain = { { 'o', .text = &args.path },
		   { 'j', .flag = &args.numbers_jobs },
		   { 'v', .flag = &args.verbose },
		   { 'r', .flag = &args.is_relative } },
	.work = draw);
