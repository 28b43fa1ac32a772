// SPDX-License-Identifier: GPL-2.0-only
#include "render/plot/distribution.h"
#include "render/plot/gantt.h"
#include "render/plot/job_chart.h"
#include "base/common.h"
#include "base/units.h"
#include "cli/command.h"
#include "input/result_file.h"

#define MAX_INCHES 60

enum {
	OPTION_KIND = 0x400,
	OPTION_SIZE,
	OPTION_FROM,
	OPTION_AROUND,
	OPTION_LENGTH,
	OPTION_JOB
};
enum plot_kind {
	PLOT_HIST,
	PLOT_CCDF,
	PLOT_SCHEDULE
};

static struct {
	struct summary_options summary;
	struct window_request window;
	struct figure figure;
	enum plot_kind kind;
	const char *path;
	bool has_job;
	uint32_t job;
} args = { .kind = PLOT_CCDF };

static const char *const kind_names[] = { "hist", "ccdf", "schedule", NULL };

static const char *const extensions[] = {
	[FIGURE_SVG] = ".svg",
	[FIGURE_PDF] = ".pdf",
	[FIGURE_PNG] = ".png",
};

static const struct argp_option options[] = {
	{ "kind", OPTION_KIND, "hist|ccdf|schedule", 0, "What to draw (default ccdf)", 0 },
	{ "output", 'o', "FILE", 0, "Where to write: FILE.svg, FILE.pdf or FILE.png", 0 },
	{ "size", OPTION_SIZE, "WxH", 0, "The whole figure's size in inches, such as 3.4x2.2", 0 },
	{ NULL, 0, NULL, 0, "The window of a schedule:", 1 },
	{ "from", OPTION_FROM, "TIME", 0, "Start this long after the schedule does, such as 1.5s",
	  0 },
	{ "around", OPTION_AROUND, "TS", 0,
	  "Centre on this ts from `preen stats --worst' or SQL, and mark it", 0 },
	{ "length", OPTION_LENGTH, "TIME", 0,
	  "Show this much, such as 20ms (default 1ms with --around, else about 150 slices)", 0 },
	{ "job", OPTION_JOB, "N", 0, "Show this job of --task, and what held it up", 0 },
	{ 0 },
};

static enum figure_format format_of(const char *path, struct argp_state *state)
{
	for (size_t format = 0; path && format < ARRAY_SIZE(extensions); format++)
		if (has_extension(path, extensions[format]))
			return format;
	argp_error(state, "say where to write: -o FILE.svg, FILE.pdf or FILE.png");
	return FIGURE_SVG;
}

static bool parse_inches(const char *text, double *inches)
{
	return text && !parse_number(text, inches) && *inches >= 1 && *inches <= MAX_INCHES;
}

static void parse_figure_size(char *arg, struct figure *figure, struct argp_state *state)
{
	if (!parse_inches(strsep(&arg, "xX"), &figure->width) ||
	    !parse_inches(arg, &figure->height))
		argp_error(state,
			   "--size takes a width and a height from 1 to %d inches, such as 3.4x2.2",
			   MAX_INCHES);
}

static void parse_window(int key, const char *arg, struct window_request *window,
			 struct argp_state *state)
{
	bool is_zero = *arg == '0' && !arg[strspn(arg, "0.mnus")];
	uint64_t ts;

	if (key != OPTION_LENGTH && window->kind != WINDOW_AUTO)
		argp_error(state, "a window has one --from or --around");
	if (key == OPTION_AROUND) {
		if (parse_count(arg, INT64_MAX / 2, &ts))
			argp_error(state, "--around takes a ts in whole ns, not '%s'", arg);
		window->kind = WINDOW_AROUND;
		window->time = (int64_t)ts;
		return;
	}
	if (key == OPTION_FROM)
		window->kind = WINDOW_FROM;
	if (key == OPTION_FROM ? !is_zero && parse_duration(arg, &window->time) :
				 parse_duration(arg, &window->length))
		argp_error(state, "a time needs its unit, as in 20ms or 1.5s, not '%s'", arg);
}

static void check_arguments(struct argp_state *state)
{
	const struct summary_options *summary = &args.summary;
	bool has_window = args.window.kind != WINDOW_AUTO || args.window.length;

	args.figure.format = format_of(args.path, state);
	args.window.only_real_time = summary->samples.tasks_given && !summary->samples.all_tasks;
	if (args.kind != PLOT_SCHEDULE && (has_window || args.has_job))
		argp_error(state, "--from, --around, --length and --job are for --kind schedule");
	if (has_window && args.has_job)
		argp_error(state,
			   "--job chooses its own window, without --from, --around or --length");
	if (args.kind == PLOT_SCHEDULE &&
	    (summary->key_count || summary->equalize || summary->samples.events))
		argp_error(state, "--by, --equalize and --events are for --kind hist and ccdf");
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	switch (key) {
	case OPTION_KIND:
		args.kind = option_choose(state, "--kind", arg, kind_names);
		return 0;
	case OPTION_SIZE:
		parse_figure_size(arg, &args.figure, state);
		return 0;
	case OPTION_FROM:
	case OPTION_AROUND:
	case OPTION_LENGTH:
		parse_window(key, arg, &args.window, state);
		return 0;
	case OPTION_JOB:
		args.has_job = true;
		args.job = parse_job(arg, state);
		return 0;
	case ARGP_KEY_END:
		check_arguments(state);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static int draw(const struct runs *runs)
{
	if (args.has_job)
		return plot_jobs(&args.figure, runs->items, runs->count, args.job);
	if (args.kind == PLOT_SCHEDULE)
		return plot_schedules(&args.figure, runs->items, runs->count, &args.window);
	group_by_input(&args.summary, runs);
	return plot_distributions(&args.figure, runs, &args.summary,
				  args.kind == PLOT_HIST ? plot_histograms : plot_ccdfs);
}

static int write_plot(struct runs *runs)
{
	struct result_file file;
	int err = result_open(&file, args.path, FIGURE_SIGNATURE, runs);

	if (err)
		return err;
	err = figure_begin(&args.figure) ?: figure_end(&args.figure, file.stream, draw(runs));
	return result_close(&file, err);
}

COMMAND(plot, .name = "plot", .summary = "Draw histograms, CCDFs or the schedule",
	.argp = { .options = options,
		  .parser = parse_option,
		  .doc = "Draw histograms, CCDFs or the schedule with gnuplot.\v"
			 "Without --by, the inputs of different runs are drawn side by side." },
	.reads_tasks = true, .plain = { { 'o', .text = &args.path } },
	.shared = { { &summary_argp, &args.summary } }, .work = write_plot);
