// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "analyze/schedule/scan.h"
#include "base/common.h"
#include "base/message.h"
#include "base/units.h"
#include "render/explain/explanation.h"
#include "render/plot/job_chart.h"

#define LANE_HEIGHT 0.3
#define MAX_LANES 12 /* with more culprits, the last holds all others */
#define KEY_LANES 4 /* the key is about as high */
#define MAX_CHARTS 16
/* Boxes of one kind that lie closer than this share of the width are drawn as one. */
#define RESOLUTION 4000
/* A culprit with a smaller share would have a lane that looks empty. */
#define VISIBLE_ONE_IN 1000
/* A deadline that lies further off would leave too little room for the job. */
#define MAX_DEADLINE_RATIO 4

struct box {
	int64_t start, end;
};

struct job_chart {
	const struct explanations *run;
	const struct explanation *job;
	struct culprit lanes[MAX_LANES]; /* the job's task, its waker, and then the culprits */
	size_t lane_count;
	bool has_others;
	int64_t length;
	double unit_ns;
};

static const unsigned int colors[CAUSES] = {
	[CAUSE_UNKNOWN] = 0xdddddd,   [CAUSE_BACKLOG] = 0x999999,   [CAUSE_INTERRUPT] = 0xcc79a7,
	[CAUSE_RUNNING] = 0x009e73,   [CAUSE_TIMER] = 0xf0e442,	    [CAUSE_BLOCKED] = 0x0072b2,
	[CAUSE_THROTTLED] = 0xe69f00, [CAUSE_PREEMPTED] = 0xd55e00, [CAUSE_DISPATCH] = 0x56b4e9,
};

/* The lane count if it has none. */
static size_t lane_of(const struct job_chart *chart, struct culprit who)
{
	size_t lane = 0;

	while (lane < chart->lane_count && !same_culprit(chart->lanes[lane], who))
		lane++;
	return lane;
}

/* An idle CPU holds nobody up, and a waker only ends a wait. */
static bool holds_cpu(enum cause cause, struct culprit by)
{
	return cause != CAUSE_BLOCKED && (by.kind == CULPRIT_HANDLER || by.id);
}

static void add_lanes(struct job_chart *chart, const struct account *account)
{
	array_for_each(part, &account->parts) {
		if (!holds_cpu(part->cause, part->by) ||
		    part->time < chart->length / VISIBLE_ONE_IN ||
		    lane_of(chart, part->by) < chart->lane_count)
			continue;
		if (chart->lane_count < MAX_LANES - 1)
			chart->lanes[chart->lane_count++] = part->by;
		else
			chart->has_others = true;
	}
}

static struct job_chart prepare(const struct explanations *run, const struct explanation *job)
{
	int64_t time = MAX(explained_time(job), 1), deadline = job->job.deadline - job->job.release;
	struct job_chart chart = {
		run, job, { { CULPRIT_TASK, job->job.utid } }, 1, .length = time
	};

	if (job->waker) {
		chart.lanes[chart.lane_count++] =
			(struct culprit){ CULPRIT_TASK, job->waker->utid };
		add_lanes(&chart, &job->waker->account);
	}
	add_lanes(&chart, &job->account);
	if (job_has_deadline(&job->job) && deadline / MAX_DEADLINE_RATIO <= time)
		chart.length = MAX(time, deadline);
	chart.unit_ns = chart.length >= 10 * NS_PER_S ? 1e9 :
			chart.length >= 2 * NS_PER_MS ? 1e6 :
							1e3;
	return chart;
}

static double position(const struct job_chart *chart, int64_t time)
{
	return (double)(time - chart->job->job.release) / chart->unit_ns;
}

static void put_box(struct figure *figure, const struct job_chart *chart, size_t lane,
		    const struct box *box)
{
	if (box->end)
		fprintf(figure->script, "%.9g %.9g %zu\n", position(chart, box->start),
			position(chart, box->end), lane);
}

/* Draws the segments of @cause on their thread's lane, and again on their culprits'. */
static bool put_segments(struct figure *figure, const struct job_chart *chart,
			 const struct account *account, size_t own_lane, enum cause cause)
{
	struct box boxes[MAX_LANES] = { 0 };

	array_for_each(segment, &account->segments) {
		size_t lanes[] = { own_lane, lane_of(chart, segment->by) };

		for (size_t i = 0; segment->cause == cause && i <= holds_cpu(cause, segment->by);
		     i++) {
			struct box *box = &boxes[lanes[i]];

			if (!box->end || segment->start - box->end > chart->length / RESOLUTION) {
				put_box(figure, chart, lanes[i], box);
				box->start = segment->start;
			}
			box->end = segment->end;
		}
	}
	for (size_t lane = 0; lane < MAX_LANES; lane++)
		put_box(figure, chart, lane, &boxes[lane]);
	return boxes[own_lane].end;
}

static void set_axes(struct figure *figure, const struct job_chart *chart)
{
	const struct explanations *run = chart->run;
	double length = (double)chart->length / chart->unit_ns;

	fprintf(figure->script,
		"set xrange [%.9g:%.9g]\n"
		"set xlabel 'time since the release (%s), %.6f s into the schedule'\n"
		"set yrange [%zu - 0.5:-0.8]\nset ytics scale 0 ('' -1",
		-length / 80, length + length / 80,
		chart->unit_ns == 1e9 ? "s" :
		chart->unit_ns == 1e6 ? "ms" :
					"µs",
		(double)(chart->job->job.release - run->schedule.start) / 1e9,
		chart->lane_count + chart->has_others);
	for (size_t lane = 0; lane < chart->lane_count + chart->has_others; lane++) {
		fputs(", ", figure->script);
		figure_tic_text(figure, lane == chart->lane_count ?
						"others" :
						culprit_label(&run->schedule, &run->survey,
							      chart->lanes[lane])
							.text);
		fprintf(figure->script, " %zu", lane);
	}
	fputs(")\n", figure->script);
}

static void set_title(struct figure *figure, const struct job_chart *chart, bool names_run)
{
	const struct explanations *run = chart->run;
	const struct job *job = &chart->job->job;
	int64_t lateness = chart->job->turn.end - job->deadline;
	char title[2 * sizeof(struct culprit_label)], verdict[64] = "";

	if (!job_completed(job))
		snprintf(verdict, sizeof(verdict), ": never completed");
	else if (job_has_deadline(job))
		snprintf(verdict, sizeof(verdict), ": %s %s",
			 format_duration((double)llabs(lateness)).text,
			 job_missed(job) ? "late" : "to spare");
	snprintf(title, sizeof(title), "Job %u of %s%s", job->number,
		 culprit_label(&run->schedule, &run->survey, chart->lanes[0]).text, verdict);
	fputs("set title ", figure->script);
	if (names_run) {
		figure_text(figure, run->run->name);
		fputs(" . ': ' . ", figure->script);
	}
	figure_text(figure, title);
	fputc('\n', figure->script);
}

/* Draws a line through all lanes, and returns whether @time lies in the chart. */
static bool put_mark(struct figure *figure, const struct job_chart *chart, const char *name,
		     int64_t time)
{
	double x = position(chart, time);

	fprintf(figure->script, "$%s << END\n%.9g -0.55\n%.9g %d\nEND\n", name, x, x,
		2 * MAX_LANES);
	return time >= chart->job->job.release && time - chart->job->job.release <= chart->length;
}

static void draw_chart(struct figure *figure, const struct job_chart *chart, bool names_run)
{
	const struct explanation *job = chart->job;
	bool has_cause[CAUSES], has_deadline, missed = job_missed(&job->job);

	set_axes(figure, chart);
	set_title(figure, chart, names_run);
	for (enum cause cause = 0; cause < CAUSES; cause++) {
		fprintf(figure->script, "$%s << END\n", cause_name(cause));
		has_cause[cause] = put_segments(figure, chart, &job->account, 0, cause);
		if (job->waker)
			has_cause[cause] |=
				put_segments(figure, chart, &job->waker->account, 1, cause);
		fputs("END\n", figure->script);
	}
	put_mark(figure, chart, "release", job->job.release);
	has_deadline = put_mark(figure, chart, "deadline", job->job.deadline);
	fputs("plot -2 notitle", figure->script);
	for (enum cause cause = 0; cause < CAUSES; cause++)
		if (has_cause[cause])
			fprintf(figure->script,
				", $%s using 1:3:1:2:($3 - 0.3):($3 + 0.3) with boxxyerror fillstyle solid 1 border linewidth 0.3 linecolor '#%06x' title '%s'",
				cause_name(cause), colors[cause], cause_name(cause));
	fputs(", $release with linespoints pointtype 9 pointsize 0.7 linecolor '#000000' title 'release'",
	      figure->script);
	if (has_deadline)
		fprintf(figure->script,
			", $deadline with linespoints dashtype 2 pointtype %d pointsize 0.7 linecolor '#000000' title 'deadline'",
			missed ? 11 : 10);
	fputc('\n', figure->script);
}

static void draw_charts(struct figure *figure, const struct job_chart *charts, size_t count,
			bool names_runs)
{
	size_t lanes = KEY_LANES;

	for (size_t i = 0; i < count; i++)
		lanes = MAX(lanes, charts[i].lane_count + charts[i].has_others);
	figure_layout(figure, count, 1, PAGE_WIDTH, 1.1 + LANE_HEIGHT * (double)lanes);
	fputs("set key rmargin top vertical Left reverse samplen 1.2\nset clip two\n",
	      figure->script);
	for (size_t i = 0; i < count; i++)
		draw_chart(figure, &charts[i], names_runs);
}

void plot_explanation(struct figure *figure, const struct explanations *run,
		      const struct explanation *job)
{
	struct job_chart chart = prepare(run, job);

	draw_charts(figure, &chart, 1, false);
}

int plot_jobs(struct figure *figure, const struct run *runs, size_t count, uint32_t number)
{
	struct explain_request request = { EXPLAIN_JOB, number, .looks_further = true,
					   .keeps_segments = true };
	struct explanations *results = calloc(count, sizeof(*results));
	struct job_chart charts[MAX_CHARTS];
	size_t used = 0;
	int err = 0;

	if (!results)
		return fail(ENOMEM, "out of memory");
	for (size_t i = 0; i < count && !err; i++) {
		err = explain_run(&results[i], &runs[i], &request);
		if (!err && used + results[i].jobs.count > MAX_CHARTS)
			err = fail(E2BIG, "one figure holds at most %d jobs; choose with --task",
				   MAX_CHARTS);
		if (err)
			break;
		schedule_note_damage(&results[i].schedule, &runs[i]);
		array_for_each(job, &results[i].jobs)
			charts[used++] = prepare(&results[i], job);
	}
	if (!err && !used)
		err = fail_no_such_job(number);
	if (!err)
		draw_charts(figure, charts, used, count > 1);
	for (size_t i = 0; i < count; i++)
		explanations_free(&results[i]);
	free(results);
	return err;
}
