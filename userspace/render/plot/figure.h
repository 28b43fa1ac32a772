/* SPDX-License-Identifier: GPL-2.0-only */
/* A figure is a script that gnuplot draws. These report their failures. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

enum figure_format {
	FIGURE_SVG,
	FIGURE_PDF,
	FIGURE_PNG,
	FIGURE_INLINE_SVG, /* an element for an HTML page */
};

/* Within 4 KiB of the start or the end of a figure's file. */
#define FIGURE_SIGNATURE "preen plot"

/* Sizes are in inches. */
#define COLUMN_WIDTH 3.4
#define PAGE_WIDTH 7.0
#define CHARACTER_WIDTH 0.075
#define LINE_HEIGHT 0.15

struct figure {
	enum figure_format format;
	double width, height; /* 0 lets the contents decide */
	bool numbers_jobs; /* in a schedule */
	FILE *script;
};

/* Given the format and the size. Drawing goes into the script, and figure_end() must follow. */
int figure_begin(struct figure *figure);

/* Once, before any panel. Each plot command then fills the next one, row by row. */
void figure_layout(struct figure *figure, size_t rows, size_t columns, double panel_width,
		   double panel_height);

#define FIGURE_TEXT_LENGTH 60

/* Adds a string that shows any bytes as text, cut to FIGURE_TEXT_LENGTH. */
void figure_text(struct figure *figure, const char *bytes);
/* Does the same for the label of a tic, which gnuplot reads as a format. */
void figure_tic_text(struct figure *figure, const char *bytes);

/* Colours that stay apart for colour-blind readers, as 0xRRGGBB. */
#define FIGURE_COLORS 7
unsigned int figure_color(size_t index);

/* Writes the picture to @out, unless @err is set. */
int figure_end(struct figure *figure, FILE *out, int err);
