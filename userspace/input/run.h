/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A run is one recording: a capture, or the bare files that belong together. Pids, CPUs and times
 * mean something only inside one run, so analysis takes one at a time and pools only its results.
 */
#pragma once

#include "base/array.h"
#include "core/schedule.h"
#include "input/input.h"

/* One device's records. Its input's manifest has its clock and its events. */
struct stream {
	struct input *input;
	struct stream_info *info;
};

/* The threads of a whole run. */
struct roster {
	struct schedule schedule;
	bool *shares_name; /* by utid */
	bool shares_short_pids; /* so only its time tells whose a sample is */
};

struct run {
	char *name; /* the capture's path, or what the names of the files have in common */
	ARRAY_OF(struct input *) inputs;
	ARRAY_OF(struct stream) streams;
	/*
	 * The run owns these, and analyze/choice.h sets them. Each is NULL where it is not needed.
	 */
	struct task_choice *choice;
	struct roster *roster;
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

/* While runs are opened: makes @input and its streams part of @run. Reports its failures. */
int run_add_input(struct run *run, struct input *input);

/* The first input with a sched_trace stream, be that empty; NULL if there is none. */
struct input *run_schedule_input(const struct run *run);

static inline bool run_has_schedule(const struct run *run)
{
	return run_schedule_input(run);
}

/* A pattern such as cpu0.* names the same records twice. Reports that. */
int inputs_refuse_repeats(const struct input *inputs, size_t count);
