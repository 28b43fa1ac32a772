// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "base/common.h"
#include "base/progress.h"
#include "base/units.h"

#define FIRST_DELAY_NS (500 * NS_PER_MS)
#define REDRAW_NS (100 * NS_PER_MS)

/* There is only one line. The lock of stderr guards it, as it does messages. */
static struct {
	bool active; /* changes only while no other thread runs */
	int width; /* of what is on the screen */
	uint64_t done;
	uint64_t total;
	int64_t next_draw_ns;
} line;

void progress_begin(uint64_t total_bytes)
{
	line.active = isatty(STDERR_FILENO);
	line.done = 0;
	line.total = total_bytes;
	line.next_draw_ns = clock_ns(CLOCK_MONOTONIC) + FIRST_DELAY_NS;
}

void progress_end(void)
{
	progress_erase();
	line.active = false;
}

static bool in_background(void)
{
	pid_t foreground = tcgetpgrp(STDERR_FILENO);

	return foreground > 0 && foreground != getpgrp();
}

static void draw(void)
{
	char text[80];
	uint64_t total = MAX(line.total, line.done);
	int width = snprintf(text, sizeof(text), "%s: %.0f%% of %s", program_invocation_short_name,
			     100.0 * (double)line.done / (double)total, format_size(total).text);

	line.width = MAX(line.width, width);
	fprintf(stderr, "\r%-*s", line.width, text);
}

void progress_advance(uint64_t bytes)
{
	int64_t now;

	if (!line.active || !bytes)
		return;
	now = clock_ns(CLOCK_MONOTONIC);
	flockfile(stderr);
	line.done += bytes;
	if (now >= line.next_draw_ns) {
		line.next_draw_ns = now + REDRAW_NS;
		if (!in_background())
			draw();
	}
	funlockfile(stderr);
}

void progress_extend(uint64_t bytes)
{
	flockfile(stderr);
	line.total += bytes;
	funlockfile(stderr);
}

void progress_erase(void)
{
	flockfile(stderr);
	if (line.width)
		fprintf(stderr, "\r%*s\r", line.width, "");
	line.width = 0;
	funlockfile(stderr);
}
