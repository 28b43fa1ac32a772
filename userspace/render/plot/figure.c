// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "render/plot/figure.h"
#include "base/common.h"
#include "base/files.h"
#include "base/message.h"
#include "base/scratch.h"
#include "base/text.h"

#define SVG_DPI 96
#define PNG_DPI 200
#define PNG_HEADER_SIZE 33 /* the magic number and IHDR */

int figure_begin(struct figure *figure)
{
	int fd = scratch_open();

	if (fd < 0)
		return fd;
	figure->script = fdopen(fd, "w");
	if (figure->script)
		return 0;
	close(fd);
	return fail_errno(ENOMEM, SCRATCH_NAME);
}

static void set_terminal(const struct figure *figure)
{
	double width = figure->width, height = figure->height;

	fputs("set encoding utf8\nset terminal ", figure->script);
	if (figure->format == FIGURE_PDF)
		fprintf(figure->script, "pdfcairo size %.2fin,%.2fin font 'Helvetica,11'", width,
			height);
	else if (figure->format == FIGURE_PNG)
		fprintf(figure->script,
			"pngcairo size %.0f,%.0f font 'Helvetica,15' linewidth 2 pointscale 2",
			width * PNG_DPI, height * PNG_DPI);
	else
		fprintf(figure->script, "svg size %.0f,%.0f font 'Helvetica,11'", width * SVG_DPI,
			height * SVG_DPI);
	fputs(" rounded noenhanced background '#ffffff'\n", figure->script);
}

void figure_layout(struct figure *figure, size_t rows, size_t columns, double panel_width,
		   double panel_height)
{
	if (figure->width == 0)
		figure->width = panel_width * (double)columns;
	if (figure->height == 0)
		figure->height = panel_height * (double)rows;
	set_terminal(figure);
	fprintf(figure->script,
		"set border 3 linewidth 0.8\n"
		"set tics out nomirror scale 0.6,0.3\n"
		"set grid back linetype 1 linewidth 0.5 linecolor '#dddddd'\n"
		"set title offset 0,-0.6\n"
		"set xlabel offset 0,0.4\n"
		"set multiplot layout %zu,%zu\n",
		rows, columns);
}

/* Keeps the end, since that is where paths and keys differ. */
static const char *shorten(const char *bytes)
{
	size_t length = strlen(bytes);

	if (length <= FIGURE_TEXT_LENGTH)
		return bytes;
	for (bytes += length - FIGURE_TEXT_LENGTH + 3; (*bytes & 0xc0) == 0x80;)
		bytes++;
	return bytes;
}

static void put_octal(struct figure *figure, const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++)
		fprintf(figure->script, "\\%03o", (unsigned char)text[i]);
}

/* Every byte is an escape, so no quote, backquote or macro can reach gnuplot's parser. */
static void put_text(struct figure *figure, const char *bytes, bool is_format)
{
	bool is_svg = figure->format == FIGURE_SVG || figure->format == FIGURE_INLINE_SVG;
	char text[TEXT_ESCAPED_SIZE(FIGURE_TEXT_LENGTH)];
	const char *shown = shorten(bytes);

	text_printable(text, shown, strlen(shown));
	fputs(shown == bytes ? "\"" : "\"...", figure->script);
	for (const char *at = text; *at; at++) {
		/* gnuplot does not escape a >, and XML forbids the sequence ]]>. */
		if (is_svg && *at == '>')
			put_octal(figure, "&#x3e;", 6);
		else
			put_octal(figure, at, 1);
		if (*at == '%' && is_format)
			put_octal(figure, at, 1);
		/* gnuplot would pass this on as the start of an entity. */
		if (is_svg && !strncmp(at, "&#x", 3))
			put_octal(figure, "#x26;", 5);
	}
	fputc('"', figure->script);
}

void figure_text(struct figure *figure, const char *bytes)
{
	put_text(figure, bytes, false);
}

void figure_tic_text(struct figure *figure, const char *bytes)
{
	put_text(figure, bytes, true);
}

/* This is Okabe and Ito's palette, without its yellow. */
unsigned int figure_color(size_t index)
{
	static const unsigned int colors[FIGURE_COLORS] = { 0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7,
							    0x56b4e9, 0xd55e00, 0x444444 };

	return colors[index % FIGURE_COLORS];
}

static int start_gnuplot(pid_t *pid, int script_fd, int picture_fd)
{
	/* Read as a file, the script stops at its first error. -d leaves out ~/.gnuplot. */
	static char *const argv[] = { "gnuplot", "-d", "/dev/stdin", NULL };
	posix_spawn_file_actions_t actions;
	int err = posix_spawn_file_actions_init(&actions);

	if (err)
		return fail_errno(err, "gnuplot");
	/* In other locales it warns of characters that it cannot convert. */
	setenv("LC_ALL", "C.UTF-8", 1);
	err = posix_spawn_file_actions_adddup2(&actions, script_fd, STDIN_FILENO)	    ?:
		      posix_spawn_file_actions_adddup2(&actions, picture_fd, STDOUT_FILENO) ?:
		      posix_spawnp(pid, argv[0], &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (err == ENOENT)
		return fail(ENOENT,
			    "plots need gnuplot; install the package gnuplot-nox (or gnuplot)");
	return err ? fail_errno(err, "gnuplot") : 0;
}

/* Writes what replaces the start of the picture, and returns how long that start is. */
static size_t put_head(const struct figure *figure, const char *block, size_t size, FILE *out)
{
	/* A length, a type, a keyword, the text, and their CRC. */
	static const char text_chunk[] =
		"\0\0\0\x13tEXtSoftware\0" FIGURE_SIGNATURE "\x3e\x1f\xdd\xc6";
	const char *element = memmem(block, size, "<svg", 4);

	if (figure->format == FIGURE_INLINE_SVG)
		return element ? (size_t)(element - block) : size;
	if (figure->format != FIGURE_PNG || size < PNG_HEADER_SIZE)
		return 0;
	fwrite(block, 1, PNG_HEADER_SIZE, out);
	fwrite(text_chunk, 1, sizeof(text_chunk) - 1, out);
	return PNG_HEADER_SIZE;
}

/* A failed write shows when @out is closed. */
static int copy_picture(const struct figure *figure, int fd, FILE *out)
{
	char block[16 * KIB];
	ssize_t size;

	for (bool first = true; (size = read_fully(fd, block, sizeof(block), FILE_POSITION)) > 0;
	     first = false) {
		size_t done = first ? put_head(figure, block, size, out) : 0;

		fwrite(block + done, 1, size - done, out);
	}
	if (figure->format == FIGURE_PDF)
		fputs("% " FIGURE_SIGNATURE "\n", out);
	else if (figure->format == FIGURE_SVG)
		fputs("<!-- " FIGURE_SIGNATURE " -->\n", out);
	return size ? fail_errno((int)-size, "reading from gnuplot") : 0;
}

static int draw(const struct figure *figure, FILE *out)
{
	int picture[2], status, err;
	pid_t pid = 0;

	fputs("unset multiplot\nunset output\n", figure->script);
	if (fflush(figure->script) || ferror(figure->script))
		return fail_errno(errno, SCRATCH_NAME);
	rewind(figure->script);
	if (pipe2(picture, O_CLOEXEC))
		return fail_errno(errno, "gnuplot");
	err = start_gnuplot(&pid, fileno(figure->script), picture[1]);
	close(picture[1]);
	if (err) {
		close(picture[0]);
		return err;
	}
	err = copy_picture(figure, picture[0], out);
	close(picture[0]);
	if (waitpid(pid, &status, 0) < 0)
		return fail_errno(errno, "gnuplot");
	return err || !status ? err : fail(EIO, "gnuplot could not draw the figure");
}

int figure_end(struct figure *figure, FILE *out, int err)
{
	if (!err)
		err = draw(figure, out);
	fclose(figure->script);
	return err;
}
