/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The work of `preen clean`: many streams at once, each into a file NAME.clean. No input changes,
 * no unrelated file is replaced, and a manifest never vouches for a clean file that is stale.
 * plan.c decides where everything goes, and plan_run.c does it. Both report their failures.
 */
#pragma once

#include <sys/stat.h>

#include "base/array.h"
#include "capture/manifest.h"
#include "capture/record_file.h"

/* A capture or a bare overhead file, which the caller has opened. */
struct clean_input {
	const char *path;
	char name[NAME_MAX + 1]; /* the last step of the path, without an ending such as .gz */
	int fd;
	const struct manifest *manifest; /* that of a bare file has one stream */
	bool is_capture;
	bool size_differs; /* some raw file is not as long as the manifest said */
	char wrapper_manifest[NAME_MAX + 1]; /* the X.json that lists a bare file; may be empty */
	const void *handle; /* for open_raw() */
};

/* A directory that gets the clean files of some streams. */
struct clean_place {
	char path[PATH_MAX];
	struct stat status; /* zero if the directory has yet to be made */
	const struct clean_input *model; /* whose manifest it gets; NULL beside a bare file */
	bool is_copy; /* it gets the raw files too */
	int fd; /* holds the lock while a place with a model is written, and is otherwise -1 */
	size_t first; /* its first job */
	size_t count;
};

/* The cleaning of one stream. */
struct clean_job {
	const struct clean_input *input;
	const struct clean_place *place;
	bool done;
	bool listed; /* its wrapper's manifest has been brought up to date */
};

struct clean_plan {
	/* The caller sets these, and leaves the others zero. */
	ARRAY_OF(struct clean_input) inputs; /* at least one; clean_plan_free() frees the array */
	int (*open_raw)(struct record_file *raw, const void *handle,
			const struct stream_info *stream);
	const char *directory; /* NULL to write beside each input */
	bool check; /* only count, and write nothing */

	struct clean_place *places;
	size_t place_count;
	struct clean_job *jobs;
	struct stream_info *streams; /* what each job makes */
	size_t count; /* of jobs, and of streams */
	json_t *index; /* a hash table for the two functions that find things */
	json_t *copies; /* for the path of each copied capture, the highest number added to it */
};

/* Changes no file. Free the plan whatever the result. */
int clean_plan_make(struct clean_plan *plan);
void clean_plan_free(struct clean_plan *plan);

/* These take constant time, and return NULL if there is none. */
const struct clean_input *clean_plan_find_input(const struct clean_plan *plan,
						const struct stat *file);
struct clean_job *clean_plan_find_job(const struct clean_plan *plan,
				      const struct clean_place *place, const char *name);

/* One stream that fails does not stop the others. */
int clean_plan_run(struct clean_plan *plan);
