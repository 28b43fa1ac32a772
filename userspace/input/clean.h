/* SPDX-License-Identifier: GPL-2.0-only */
/* Cleaning captures and bare files, all streams at once. These report their failures. */
#ifndef PREEN_INPUT_CLEAN_H
#define PREEN_INPUT_CLEAN_H

#include "input/input.h"

struct clean_options {
	const char *directory; /* NULL to write beside each input */
	bool check; /* only count */
};

/* A directory that gets files: a capture, or just the place of a bare file. */
struct clean_place {
	char path[PATH_MAX];
	const struct input *model; /* whose manifest it gets, with its own streams; may be NULL */
	bool is_copy; /* it gets the raw files too */
	dev_t device; /* with the inode, 0 if it has yet to be made */
	ino_t inode;
	int fd;
	size_t first; /* of its streams */
	size_t count;
};

struct clean_job {
	const struct input *input;
	const struct stream_info *source;
	const struct clean_place *place;
	bool done;
};

struct clean_plan {
	struct clean_options options;
	const struct input *inputs;
	size_t input_count;
	struct clean_place *places;
	size_t place_count;
	struct clean_job *jobs;
	struct stream_info *streams; /* what each job makes */
	size_t count;
};

/* Fails unless @input is a bare overhead file that has not been cleaned. */
int clean_accepts(const struct input *input);

/* Decides where everything goes, and changes nothing. Free the plan whatever the result. */
int clean_plan_make(struct clean_plan *plan, const struct input *inputs, size_t count,
		    const struct clean_options *options);
void clean_plan_free(struct clean_plan *plan);

/* One stream that fails does not stop the others. */
int clean_plan_run(struct clean_plan *plan);

#endif
