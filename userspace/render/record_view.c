// SPDX-License-Identifier: GPL-2.0-only
/*
 * The traced command may write to the same terminal. So the view takes the last lines, and leaves
 * the others as a scrolling region of their own.
 */
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/units.h"
#include "render/record_view.h"
#include "record/signals.h"

#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define CLEAR_BELOW "\033[J"
#define WHOLE_SCREEN_SCROLLS "\033[r"
#define INDEX "\033D" /* down a line, scrolling if need be, in the same column */
#define RELEASE_LINES SAVE_CURSOR WHOLE_SCREEN_SCROLLS RESTORE_CURSOR CLEAR_BELOW

#define TALLY_WIDTH 39

static volatile sig_atomic_t lines_taken;

void print_tallies(FILE *out, const struct recorder *recorder, int width)
{
	const struct manifest *manifest = recorder->manifest;
	int columns = width > 2 * TALLY_WIDTH + 1 ? 2 : 1, shown = 0;

	for (int id = 0; id < FT_EVENT_IDS; id++) {
		const struct event *event = &manifest->events.events[id];
		struct tally tally =
			event->kind ? watch_tally(&recorder->watch, event) : (struct tally){ 0 };
		double hz = duration_hz(event, &manifest->clock);

		if (!tally.count)
			continue;
		for (int i = 0; !shown && i < columns; i++)
			fprintf(out, "%-16s%10s%13s%s", "overhead", "samples", "max",
				i + 1 < columns ? "  " : "\n");
		fprintf(out, "%s%-16.16s%10" PRIu64, shown % columns ? "  " : "", event->name,
			tally.count);
		if (hz)
			fprintf(out, " %9.3f us", ticks_to_ns((double)tally.max, hz) / 1e3);
		else
			fprintf(out, " %9" PRIu64 " cy", tally.max);
		if (++shown % columns == 0)
			fputc('\n', out);
	}
	if (shown % columns)
		fputc('\n', out);
}

static void print_status(FILE *out, struct live_view *view, struct recorder *recorder, int64_t now)
{
	int64_t elapsed = (now - recorder->started_at) / NS_PER_S;
	int64_t interval = now - (view->drawn_at ?: recorder->started_at);
	uint64_t records = 0, on_disk = 0;

	recorder_count(recorder);
	for (size_t i = 0; i < recorder->manifest->stream_count; i++) {
		records += recorder->manifest->streams[i].counters.records;
		on_disk += recorder->sinks[i].raw.written + recorder->sinks[i].clean.written;
	}
	fprintf(out,
		"recording %" PRId64 ":%02d:%02d   %.0f records/s   %" PRIu64 " lost%s   %s %s\n",
		elapsed / 3600, (int)(elapsed / 60 % 60), (int)(elapsed % 60),
		(double)(records - view->records) * 1e9 / (double)interval, recorder->loss.records,
		recorder->loss.possible ? " or more" : "",
		format_size(recorder->settings.keep_last_ns ? recorder->history.arena_used :
							      on_disk)
			.text,
		recorder->settings.keep_last_ns ? "in memory" : "on disk");
	view->records = records;
	view->drawn_at = now;
}

/* Also a signal handler's. */
static void release_lines(void)
{
	if (lines_taken)
		write_fully(STDERR_FILENO, RELEASE_LINES, strlen(RELEASE_LINES), FILE_POSITION);
	lines_taken = 0;
}

static void reserve_lines(FILE *out, struct live_view *view, int height, struct winsize screen)
{
	int rows = screen.ws_row;

	if (height == lines_taken && rows == view->screen.ws_row &&
	    screen.ws_col == view->screen.ws_col)
		return;
	if (lines_taken)
		fputs(RELEASE_LINES, out);
	for (int i = 0; i < height; i++)
		fputs(INDEX, out);
	fprintf(out, "\033[%dA" SAVE_CURSOR "\033[1;%dr" RESTORE_CURSOR, height, rows - height);
	lines_taken = height;
	view->screen = screen;
}

static void draw(FILE *out, struct live_view *view, struct recorder *recorder, int64_t now)
{
	struct winsize size = { 0 };
	char text[4096] = "";
	FILE *lines = fmemopen(text, sizeof(text) - 1, "w");
	char *rest = text;
	int height = 0;

	if (!lines)
		return;
	/* A serial console has no size. */
	if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) || size.ws_row < 4 || !size.ws_col)
		size = (struct winsize){ .ws_row = 24, .ws_col = 80 };
	print_status(lines, view, recorder, now);
	print_tallies(lines, recorder, size.ws_col);
	fclose(lines);
	for (const char *end = text; (end = strchr(end, '\n')); end++)
		height++;
	reserve_lines(out, view, MIN(height, size.ws_row - 2), size);
	fputs(SAVE_CURSOR, out);
	for (int row = 0; row < lines_taken; row++)
		fprintf(out, "\033[%d;1H\033[K%.*s", size.ws_row - lines_taken + 1 + row,
			size.ws_col, strsep(&rest, "\n"));
	fputs(RESTORE_CURSOR, out);
}

/* A terminal stopped by Ctrl-S would stop the draining with it. */
static bool may_draw(void)
{
	struct pollfd terminal = { .fd = STDERR_FILENO, .events = POLLOUT };
	pid_t foreground = tcgetpgrp(STDERR_FILENO);

	return (foreground < 0 || foreground == getpgrp()) && poll(&terminal, 1, 0) > 0;
}

static void show(struct recorder *recorder, void *context)
{
	struct live_view *view = context;
	int64_t now = clock_ns(CLOCK_MONOTONIC);
	char frame[8192];
	sigset_t all, usual;
	FILE *out;

	if (recorder->stop_reason)
		release_lines();
	if (recorder->stop_reason || !may_draw())
		return;
	out = fmemopen(frame, sizeof(frame), "w");
	if (!out)
		return;
	/* A handler must find lines_taken true to the screen. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &usual);
	draw(out, view, recorder, now);
	/* In one write, so that the command's output does not land inside it. */
	if (!fflush(out))
		write_fully(STDERR_FILENO, frame, ftell(out), FILE_POSITION);
	pthread_sigmask(SIG_SETMASK, &usual, NULL);
	fclose(out);
}

void live_view_attach(struct live_view *view, struct recorder_settings *settings)
{
	const char *term = getenv("TERM");

	if (!isatty(STDERR_FILENO))
		return;
	settings->watch.tallies = true;
	if (!term || strcmp(term, "dumb") != 0) {
		settings->show = show;
		settings->show_context = view;
		signals_before_leaving(release_lines);
	}
}
