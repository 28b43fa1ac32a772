// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/common.h"
#include "render/plot/distribution.h"

#define PANEL_HEIGHT 2.2
#define MAX_PANEL_COLUMNS 3
#define MAX_KEY_LINES 16
#define KEY_INDENT 0.35 /* a key is centred on the axes, not on the panel */
#define DASH_TYPES 5
#define MARKERS_PER_CURVE 6

/* Rows that share their axes. */
struct panel {
	struct summary_row *const *rows;
	size_t count;
};

static struct panel peers_from(const struct plotted_rows *chosen, size_t first)
{
	return (struct panel){ chosen->rows + first,
			       count_peers(chosen->rows + first, chosen->count - first) };
}

static size_t columns_for(size_t panels)
{
	return panels <= MAX_PANEL_COLUMNS ? MAX(panels, 1) : panels <= 8 ? 2 : MAX_PANEL_COLUMNS;
}

static double panel_width(size_t columns)
{
	return fmin(COLUMN_WIDTH, PAGE_WIDTH / (double)columns);
}

static void set_x_axis(struct figure *figure, const char *overhead, bool in_cycles,
		       bool logarithmic, double low, double high)
{
	struct row_title label;

	snprintf(label.text, sizeof(label.text), "%s (%s)", overhead, in_cycles ? "cycles" : "µs");
	fputs("set xlabel ", figure->script);
	figure_text(figure, label.text);
	fprintf(figure->script,
		"\nunset logscale x\nset xrange [%.9g:%.9g]\nset format x '%%.7g'\n", low, high);
	if (!logarithmic) {
		fprintf(figure->script, "set xtics autofreq %.9g\n", round_width((high - low) / 7));
		return;
	}
	fputs("set logscale x\nset xtics autofreq\n", figure->script);
	/* Few decades would have too few labels. */
	for (int power = (int)floor(log10(low)); high < 300 * low && pow(10, power) < high; power++)
		fprintf(figure->script, "set xtics add (2e%d, 5e%d)\n", power, power);
}

/* The tics are powers of ten, written with raised digits because markup is turned off. */
static void set_y_axis(struct figure *figure, const char *name, double low, double high)
{
	static const char *const digits[] = { "⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹" };
	int first = (int)ceil(log10(low)), last = (int)floor(log10(high));

	fprintf(figure->script,
		"set ylabel '%s' offset 0.3,0\nset yrange [%.9g:%.9g]\nset logscale y\nset ytics (",
		name, low, high);
	for (int power = first; power <= last; power++) {
		int size = abs(power);

		fprintf(figure->script, "%s'%s%s%s%s' 1e%d", power == first ? "" : ", ",
			power ? "10" : "1", power < 0 ? "⁻" : "", size > 9 ? digits[size / 10] : "",
			power && power != 1 ? digits[size % 10] : "", power);
	}
	fputs(")\n", figure->script);
}

static void draw_histogram(struct figure *figure, const struct plotted_rows *chosen,
			   const struct summary_row *row, size_t color, uint64_t most)
{
	const struct histogram *histogram = &row->histogram;
	const double *edges = histogram->edges;
	/* A logarithmic axis cannot reach 0, so the bin of zeros starts at half its end. */
	double low = histogram->logarithmic && edges[0] == 0 ? edges[1] / 2 : edges[0];

	set_x_axis(figure, row->overhead, row->in_cycles, histogram->logarithmic, low,
		   edges[histogram->bins]);
	set_y_axis(figure, "samples", 0.5, 2 * (double)most);
	fputs("set title ", figure->script);
	figure_text(figure, row_group_label(chosen->summary, row).text);
	fputs("\n$bins << END\n", figure->script);
	for (size_t bin = 0; bin < histogram->bins; bin++)
		if (histogram->counts[bin])
			fprintf(figure->script, "%.9g %.9g %" PRIu64 "\n", fmax(edges[bin], low),
				edges[bin + 1], histogram->counts[bin]);
	fprintf(figure->script,
		"END\nplot $bins using 1:3:1:2:(0.5):3 with boxxyerror notitle fillstyle solid border linewidth 0.3 linecolor '#%06x'\n",
		figure_color(color));
}

/* A group looks the same in every panel, even where another is missing. */
static size_t group_number(const struct plotted_rows *chosen, const struct summary_row *row)
{
	size_t number = 0;

	for (size_t i = 0; compare_groups(chosen->rows[i], row); i++) {
		size_t first = 0;

		while (compare_groups(chosen->rows[first], chosen->rows[i]))
			first++;
		number += first == i;
	}
	return number;
}

void plot_histograms(struct figure *figure, const struct plotted_rows *chosen)
{
	size_t widest = 1, cells = 0, columns;
	struct panel peers;

	for (size_t i = 0; i < chosen->count; i++)
		widest = MAX(widest, peers_from(chosen, i).count);
	columns = widest == 1 ? columns_for(chosen->count) : MIN(widest, MAX_PANEL_COLUMNS);
	for (size_t i = 0; i < chosen->count; i += peers.count) {
		peers = peers_from(chosen, i);
		cells += widest == 1 ? 1 : roundup(peers.count, columns);
	}
	figure_layout(figure, howmany(cells, columns), columns, panel_width(columns), PANEL_HEIGHT);
	for (size_t i = 0; i < chosen->count; i += peers.count) {
		uint64_t most = 0;

		peers = peers_from(chosen, i);
		for (size_t j = 0; j < peers.count; j++)
			most = MAX(most, peers.rows[j]->histogram.most);
		for (size_t j = 0; j < peers.count; j++)
			draw_histogram(figure, chosen, peers.rows[j],
				       group_number(chosen, peers.rows[j]), most);
		for (size_t j = peers.count; widest > 1 && j % columns; j++)
			fputs("set multiplot next\n", figure->script);
	}
}

static bool has_groups(const struct plotted_rows *chosen)
{
	return chosen->summary->options.key_count;
}

static struct row_title curve_label(const struct plotted_rows *chosen,
				    const struct summary_row *row)
{
	struct row_title label = row_group_label(chosen->summary, row);

	if (!has_groups(chosen))
		snprintf(label.text, sizeof(label.text), "%s", row->overhead);
	return label;
}

/* Both corners of each step are given, since gnuplot's own steps take no markers. */
static void put_curve(struct figure *figure, const ccdf_curve *curve, double low, double bottom)
{
	for (size_t i = 0; i < curve->count; i++) {
		double x = fmax(curve->items[i].value, low);

		fprintf(figure->script, "%.9g %.4g\n%.9g %.4g\n", x, curve->items[i].share, x,
			i + 1 < curve->count ? curve->items[i + 1].share : bottom);
	}
	fputs("END\n", figure->script);
}

/*
 * Markers keep curves apart in grey print, and dashes help out once all markers are taken. A look
 * comes again only after more curves than a figure holds.
 */
static void put_curve_style(struct figure *figure, size_t style)
{
	/* gnuplot's point types, with filled and open shapes in turn. */
	static const int markers[] = { 7, 4, 9, 2, 13, 6, 11, 1, 8, 3, 5, 10, 15, 12, 14 };

	fprintf(figure->script,
		"with linespoints linewidth 1.3 linecolor '#%06x' dashtype %zu pointtype %d pointsize 0.6 pointnumber %d",
		figure_color(style), 1 + style / ARRAY_SIZE(markers) % DASH_TYPES,
		markers[style % ARRAY_SIZE(markers)], MARKERS_PER_CURVE);
}

static void draw_ccdf(struct figure *figure, const struct plotted_rows *chosen, struct panel panel)
{
	const struct summary_row *first = panel.rows[0];
	bool by_overhead = !has_groups(chosen) && panel.count > 1;
	double low, high, bottom = 0.1;
	struct value_range range;

	value_range_of(&range, panel.rows, panel.count);
	low = range.long_tailed ? range.least_positive / 1.2 : 0;
	high = range.max > 0 ? range.max * (range.long_tailed ? 1.3 : 1.05) : 1;
	for (size_t i = 0; i < panel.count; i++)
		bottom = fmin(bottom, 0.5 / (double)panel.rows[i]->samples);
	set_x_axis(figure, by_overhead ? "overhead" : first->overhead, first->in_cycles,
		   range.long_tailed, low, high);
	set_y_axis(figure, "share of samples ≥ x", bottom, 1.5);
	/* As named blocks, since gnuplot 6 warns of data that follows its plot command. */
	for (size_t i = 0; i < panel.count; i++) {
		fprintf(figure->script, "$curve%zu << END\n", i);
		put_curve(figure, &panel.rows[i]->curve, low, bottom);
	}
	for (size_t i = 0; i < panel.count; i++) {
		fprintf(figure->script, "%s $curve%zu ", i ? "," : "plot", i);
		put_curve_style(figure,
				has_groups(chosen) ? group_number(chosen, panel.rows[i]) : i);
		fputs(" title ", figure->script);
		figure_text(figure, curve_label(chosen, panel.rows[i]).text);
	}
	fputc('\n', figure->script);
}

/* Returns the number of panels. Without groups, they point into @by_unit, which this fills. */
static size_t ccdf_panels(const struct plotted_rows *chosen, struct panel *panels,
			  struct summary_row **by_unit)
{
	size_t count = 0;

	for (size_t i = 0; has_groups(chosen) && i < chosen->count; i += panels[count++].count)
		panels[count] = peers_from(chosen, i);
	for (int in_cycles = 0; !has_groups(chosen) && in_cycles < 2; in_cycles++) {
		panels[count] = (struct panel){ by_unit, 0 };
		for (size_t i = 0; i < chosen->count; i++)
			if (chosen->rows[i]->in_cycles == in_cycles)
				by_unit[panels[count].count++] = chosen->rows[i];
		by_unit += panels[count].count;
		count += panels[count].count > 0;
	}
	return count;
}

void plot_ccdfs(struct figure *figure, const struct plotted_rows *chosen)
{
	struct summary_row *by_unit[MAX_PLOTTED_ROWS];
	struct panel panels[MAX_PLOTTED_ROWS];
	size_t count = ccdf_panels(chosen, panels, by_unit), columns = columns_for(count);
	size_t curves = 0, longest = 0, key_columns, key_lines;
	double entry, width, room;

	for (size_t i = 0; i < count; i++)
		curves = MAX(curves, panels[i].count);
	for (size_t i = 0; i < chosen->count; i++)
		longest = MAX(longest, strlen(curve_label(chosen, chosen->rows[i]).text));
	entry = (double)(MIN(longest, FIGURE_TEXT_LENGTH) + 5) * CHARACTER_WIDTH;
	width = fmax(panel_width(columns),
		     KEY_INDENT + entry * ceil((double)curves / MAX_KEY_LINES));
	room = (figure->width ? figure->width / (double)columns : width) - KEY_INDENT;
	key_columns = (size_t)fmax(1, room / entry + 1e-6);
	key_lines = curves > 1 || has_groups(chosen) ? howmany(curves, key_columns) : 0;
	figure_layout(figure, howmany(count, columns), columns, width,
		      PANEL_HEIGHT + LINE_HEIGHT * (double)key_lines);
	if (key_lines)
		fprintf(figure->script,
			"set key tmargin center vertical maxrows %zu Left reverse samplen 1.5\n",
			key_lines);
	else
		fputs("unset key\n", figure->script);
	for (size_t i = 0; i < count; i++)
		draw_ccdf(figure, chosen, panels[i]);
}
