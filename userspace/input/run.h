/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A run is one recording: a capture, or the bare files that belong together. Pids, CPUs and times
 * mean something only inside one run, so analysis takes one at a time and pools only its results.
 */
#pragma once

#include "base/array.h"
#include "input/input.h"

/* One device's records. Its input's manifest has its clock and its events. */
struct stream {
	struct input *input;
	struct stream_info *info;
};

struct run {
	char *name; /* the capture's path, or what the names of the files have in common */
	ARRAY_OF(struct input *) inputs;
	ARRAY_OF(struct stream) streams;
};

/* What a command was told about its inputs. */
struct input_args {
	struct input_options options;
	char **paths;
	size_t count;
	bool may_repeat; /* the command adds nothing up, so records may come twice */
};

struct runs {
	struct run *items; /* in the order of their first inputs */
	size_t count;
	struct input *inputs; /* in the order of the arguments */
	size_t input_count;
};

/* Opens every input, and sorts them into runs. Reports failures; close the runs either way. */
int runs_open(struct runs *runs, const struct input_args *args);
void runs_close(struct runs *runs);

/* Whether it has a sched_trace stream, be that empty. */
bool run_has_schedule(const struct run *run);

/* A pattern such as cpu0.* names the same records twice. Reports that. */
int inputs_refuse_repeats(const struct input *inputs, size_t count);
