// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>

#include "render/plot/gantt.h"
#include "base/common.h"
#include "base/message.h"
#include "base/units.h"

#define LANE_HEIGHT 0.27
#define MAX_LANES 32 /* with more tasks, the last holds all others */
#define MAX_CHARTS 16
#define MAX_KEY_CPUS 16
#define ELSEWHERE 1

struct task_use {
	uint32_t utid;
	bool present, real_time;
	int64_t busy;
};

struct chart {
	const char *title;
	struct schedule_window window;
	bool centred; /* on a moment that is to be marked */
	double unit_ns;
	struct task_use *uses; /* the lanes come first */
	size_t tasks; /* in the window */
	uint8_t *lanes; /* by utid */
	bool cpus[FT_MAX_CPUS];
};

enum mark {
	MARK_RELEASE,
	MARK_DEADLINE,
	MARK_MISSED,
	MARK_COMPLETION,
	MARKS
};

bool has_schedule_to_draw(const struct run *run)
{
	array_for_each(stream, &run->streams)
		if (stream->info->kind == STREAM_SCHED && stream->info->counters.records)
			return true;
	return false;
}

/* When @job has this mark; SCHEDULE_UNKNOWN if it has none in the window. */
static int64_t mark_time(const struct chart *chart, const struct job *job, enum mark mark)
{
	bool missed = job_missed(job);
	int64_t time = mark == MARK_RELEASE    ? job->release :
		       mark == MARK_COMPLETION ? job->completion :
						 job->deadline;

	if ((mark == MARK_DEADLINE && missed) || (mark == MARK_MISSED && !missed))
		return SCHEDULE_UNKNOWN;
	return window_holds(&chart->window, time) ? time : SCHEDULE_UNKNOWN;
}

static int compare_importance(const void *left, const void *right)
{
	const struct task_use *a = left, *b = right;

	if (a->present != b->present || a->real_time != b->real_time)
		return (b->present + b->real_time) - (a->present + a->real_time);
	if (a->busy != b->busy)
		return a->busy > b->busy ? -1 : 1;
	return a->utid < b->utid ? -1 : 1;
}

static int compare_for_lanes(const void *left, const void *right, void *context)
{
	const struct thread *threads = context;
	const struct task_use *a = left, *b = right;

	if (a->real_time != b->real_time)
		return b->real_time - a->real_time;
	return (int)threads[a->utid].pid - (int)threads[b->utid].pid;
}

static void measure_tasks(struct chart *chart)
{
	array_for_each(slice, &chart->window.slices) {
		struct task_use *use = &chart->uses[slice->utid];

		use->present = chart->cpus[slice->cpu] = true;
		use->real_time |= slice->priority < FIRST_ORDINARY_PRIORITY;
		use->busy += MIN(slice_end(&chart->window.schedule, slice), chart->window.end) -
			     MAX(slice->start, chart->window.start);
	}
	array_for_each(job, &chart->window.jobs) {
		bool shown = false;

		for (int mark = 0; mark < MARKS; mark++)
			shown |= mark_time(chart, job, mark) >= 0;
		chart->uses[job->utid].present |= shown;
		chart->uses[job->utid].real_time |= shown;
	}
}

static int choose_lanes(struct chart *chart)
{
	size_t threads = chart->window.schedule.thread_count, named;

	chart->uses = calloc(threads, sizeof(*chart->uses));
	chart->lanes = malloc(threads);
	if (!chart->uses || !chart->lanes)
		return fail_errno(ENOMEM, "%s", chart->title);
	measure_tasks(chart);
	for (size_t utid = 0; utid < threads; utid++) {
		chart->uses[utid].utid = utid;
		chart->tasks += chart->uses[utid].present;
	}
	named = chart->tasks > MAX_LANES ? MAX_LANES - 1 : chart->tasks;
	qsort(chart->uses, threads, sizeof(*chart->uses), compare_importance);
	qsort_r(chart->uses, named, sizeof(*chart->uses), compare_for_lanes,
		chart->window.schedule.threads);
	for (size_t i = 0; i < threads; i++)
		chart->lanes[chart->uses[i].utid] = MIN(i, MAX_LANES - 1);
	return 0;
}

static size_t lane_count(const struct chart *chart)
{
	return MAX(MIN(chart->tasks, MAX_LANES), 1);
}

static void label_lanes(struct figure *figure, const struct chart *chart)
{
	fprintf(figure->script, "set yrange [%zu - 0.5:-0.7]\nset ytics scale 0 ('' -1",
		lane_count(chart));
	for (size_t lane = 0; lane < MIN(chart->tasks, MAX_LANES); lane++) {
		const struct thread *thread =
			&chart->window.schedule.threads[chart->uses[lane].utid];
		char label[64];

		if (lane == MAX_LANES - 1 && chart->tasks > MAX_LANES)
			snprintf(label, sizeof(label), "%zu other tasks", chart->tasks - lane);
		else
			snprintf(label, sizeof(label), "%s%s%u", thread->name,
				 *thread->name ? " " : "", thread->pid);
		fputs(", ", figure->script);
		figure_tic_text(figure, label);
		fprintf(figure->script, " %zu", lane);
	}
	fputs(")\n", figure->script);
}

static double position(const struct chart *chart, int64_t time)
{
	return (double)(MAX(MIN(time, chart->window.end), chart->window.start) -
			chart->window.start) /
	       chart->unit_ns;
}

static void set_time_axis(struct figure *figure, const struct chart *chart)
{
	const char *unit = chart->unit_ns == 1e9 ? "s" : chart->unit_ns == 1e6 ? "ms" : "µs";

	fprintf(figure->script,
		"set xrange [-%.9g / 150.:%.9g]\nset xlabel 'time (%s), from %.6f s into the schedule'\n",
		position(chart, chart->window.end), position(chart, chart->window.end), unit,
		(double)(chart->window.start - chart->window.schedule.start) / 1e9);
	if (chart->centred)
		fprintf(figure->script,
			"set arrow 1 from first %.9g, graph 0 rto 0, graph 1 nohead front dashtype 2\n",
			position(chart, chart->window.end) / 2);
}

/* Beyond the palette, each further round of CPUs gets paler. */
static void draw_cpu(struct figure *figure, unsigned int cpu, size_t number, bool in_key)
{
	fprintf(figure->script,
		", $cpu%u using 1:3:1:2:($3 - 0.2):($3 + 0.2) with boxxyerror fillstyle solid %.2f border linewidth 0.6 linecolor '#%06x' ",
		cpu, 1 / (1 + 1.5 * (double)(number / FIGURE_COLORS % 3)), figure_color(number));
	fprintf(figure->script, in_key ? "title 'CPU %u'" : "notitle", cpu);
}

static void put_slices(struct figure *figure, const struct chart *chart, unsigned int cpu)
{
	fprintf(figure->script, "$cpu%u << END\n", cpu);
	array_for_each(slice, &chart->window.slices)
		if (slice->cpu == cpu)
			fprintf(figure->script, "%.9g %.9g %u\n", position(chart, slice->start),
				position(chart, slice_end(&chart->window.schedule, slice)),
				chart->lanes[slice->utid]);
	fputs("END\n", figure->script);
}

static bool put_marks(struct figure *figure, const struct chart *chart, enum mark mark)
{
	bool any = false;

	fprintf(figure->script, "$mark%d << END\n", mark);
	array_for_each(job, &chart->window.jobs) {
		int64_t time = mark_time(chart, job, mark);

		if (time >= 0)
			fprintf(figure->script, "%.9g %u %u\n", position(chart, time),
				chart->lanes[job->utid], job->number);
		any |= time >= 0;
	}
	fputs("END\n", figure->script);
	return any;
}

static void draw_chart(struct figure *figure, const struct chart *chart, bool titled)
{
	static const char *const styles[MARKS] = {
		[MARK_RELEASE] =
			"($2 + 0.3) with points pointtype 9 pointsize 0.5 linecolor '#000000' title 'release'",
		[MARK_DEADLINE] =
			"($2 - 0.3) with points pointtype 10 pointsize 0.5 linecolor '#000000' title 'deadline'",
		[MARK_MISSED] =
			"($2 - 0.3) with points pointtype 11 pointsize 0.7 linecolor '#e00000' title 'missed'",
		[MARK_COMPLETION] =
			"2 with points pointtype 7 pointsize 0.2 linecolor '#000000' title 'completion'",
	};
	bool has_mark[MARKS];
	size_t cpus = 0, number = 0;

	set_time_axis(figure, chart);
	label_lanes(figure, chart);
	fputs("set title ", figure->script);
	figure_text(figure, titled ? chart->title : "");
	fputc('\n', figure->script);
	for (unsigned int cpu = 0; cpu < FT_MAX_CPUS; cpu++) {
		if (chart->cpus[cpu])
			put_slices(figure, chart, cpu);
		cpus += chart->cpus[cpu];
	}
	for (int mark = 0; mark < MARKS; mark++)
		has_mark[mark] = put_marks(figure, chart, mark);
	fputs("plot -2 notitle", figure->script);
	for (unsigned int cpu = 0; cpu < FT_MAX_CPUS; cpu++)
		if (chart->cpus[cpu])
			draw_cpu(figure, cpu, number++, cpus <= MAX_KEY_CPUS);
	for (int mark = 0; mark < MARKS; mark++)
		if (has_mark[mark])
			fprintf(figure->script, ", $mark%d using 1:%s", mark, styles[mark]);
	for (int mark = 0; mark < MARKS && figure->numbers_jobs; mark++)
		if (has_mark[mark] && (mark == MARK_RELEASE || mark == MARK_COMPLETION))
			fprintf(figure->script,
				", $mark%d using 1:($2 + %.2f):3 with labels left offset 0.4,0 font ',6' notitle",
				mark, mark == MARK_RELEASE ? 0.35 : 0.0);
	fputc('\n', figure->script);
}

static void chart_free(struct chart *chart)
{
	schedule_window_free(&chart->window);
	free(chart->uses);
	free(chart->lanes);
	*chart = (struct chart){ 0 };
}

/* The ts of --around belongs to one run. Among @several, this returns ELSEWHERE for the others. */
static int prepare_chart(struct chart *chart, const struct run *run,
			 const struct window_request *request, bool several)
{
	const struct schedule *schedule = &chart->window.schedule;
	int err = schedule_window_read(&chart->window, run, request);
	int64_t length = chart->window.end - chart->window.start;

	if (err)
		return err;
	schedule_note_damage(schedule, run);
	chart->title = run->name;
	chart->centred = request->kind == WINDOW_AROUND;
	chart->unit_ns = length >= 10 * NS_PER_S ? 1e9 : length >= 2 * NS_PER_MS ? 1e6 : 1e3;
	if (chart->window.is_covered)
		return choose_lanes(chart);
	if (several && chart->centred)
		return ELSEWHERE;
	return fail(EINVAL,
		    "%s: the schedule lasts %s, from ts %" PRId64 "; the window lies outside it",
		    run->name, format_duration((double)(schedule->end - schedule->start)).text,
		    schedule->start);
}

static void draw_charts(struct figure *figure, const struct chart *charts, size_t count)
{
	size_t lanes = 0;

	for (size_t i = 0; i < count; i++)
		lanes = MAX(lanes, lane_count(&charts[i]));
	figure_layout(figure, count, 1, PAGE_WIDTH,
		      (count > 1 ? 1.3 : 1.1) + LANE_HEIGHT * (double)lanes);
	fprintf(figure->script, "set key %s center horizontal Left reverse samplen 1.2\n",
		count > 1 ? "bmargin" : "tmargin");
	for (size_t i = 0; i < count; i++)
		draw_chart(figure, &charts[i], count > 1);
}

int plot_schedules(struct figure *figure, const struct run *runs, size_t count,
		   const struct window_request *window)
{
	struct chart charts[MAX_CHARTS] = { 0 };
	bool any = false;
	size_t used = 0;
	int err = 0;

	for (const struct run *run = runs; run < runs + count && !err; run++) {
		if (!has_schedule_to_draw(run))
			continue;
		any = true;
		if (used == MAX_CHARTS)
			err = fail(E2BIG, "one figure holds at most %d schedules", MAX_CHARTS);
		else
			err = prepare_chart(&charts[used++], run, window, count > 1);
		if (err == ELSEWHERE) {
			chart_free(&charts[--used]);
			err = 0;
		}
	}
	if (!err && !used && any)
		err = fail(EINVAL, "ts %" PRId64 " lies outside every schedule", window->time);
	else if (!err && !used)
		err = fail(ENODATA, "no input has a schedule; `preen record --sched' records one");
	if (!err)
		draw_charts(figure, charts, used);
	for (size_t i = 0; i < used; i++)
		chart_free(&charts[i]);
	return err;
}
