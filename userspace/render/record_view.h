/* SPDX-License-Identifier: GPL-2.0-only */
/* The live view of a recording, at the foot of the terminal. */
#pragma once

#include <sys/ioctl.h>

#include "record/recorder.h"

struct live_view {
	int64_t drawn_at;
	uint64_t records; /* at that time */
	struct winsize screen;
};

/* Does nothing unless stderr is a terminal. */
void live_view_attach(struct live_view *view, struct recorder_settings *settings);

/* The count and maximum of each overhead that has samples, in lines of at most @width. */
void print_tallies(FILE *out, const struct recorder *recorder, int width);
