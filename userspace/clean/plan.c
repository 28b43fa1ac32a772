// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/files.h"
#include "base/message.h"
#include "clean/plan.h"

/* The key of an input is its file alone, and that of a job is its directory and its name. */
struct key {
	char text[2 * sizeof("ffffffffffffffff") + STREAM_NAME_SIZE];
};

static struct key key_of(const struct stat *file, const char *name)
{
	struct key key;

	snprintf(key.text, sizeof(key.text), "%jx %jx/%s", (uintmax_t)file->st_dev,
		 (uintmax_t)file->st_ino, name);
	return key;
}

static int add_key(struct clean_plan *plan, struct key key, size_t position)
{
	if (json_object_set_new_nocheck(plan->index, key.text, json_integer((json_int_t)position)))
		return fail_errno(ENOMEM, "%s", plan->inputs.items->path);
	return 0;
}

const struct clean_input *clean_plan_find_input(const struct clean_plan *plan,
						const struct stat *file)
{
	const json_t *position = json_object_get(plan->index, key_of(file, "").text);

	return position ? &plan->inputs.items[json_integer_value(position)] : NULL;
}

struct clean_job *clean_plan_find_job(const struct clean_plan *plan,
				      const struct clean_place *place, const char *name)
{
	const json_t *position = json_object_get(plan->index, key_of(&place->status, name).text);

	return position ? &plan->jobs[json_integer_value(position)] : NULL;
}

static struct clean_place *add_place(struct clean_plan *plan, const char *path,
				     const struct clean_input *model)
{
	struct clean_place *place = &plan->places[plan->place_count++];

	*place = (struct clean_place){ .model = model, .fd = -1, .first = plan->count };
	snprintf(place->path, sizeof(place->path), "%s", path);
	stat(path, &place->status);
	return place;
}

/* Gives the newest place a job for each stream of @input. */
static int add_jobs(struct clean_plan *plan, const struct clean_input *input)
{
	struct clean_place *place = &plan->places[plan->place_count - 1];
	int err = 0;

	for (size_t i = 0; i < input->manifest->stream_count && !err; i++, place->count++) {
		struct stream_info *stream = &plan->streams[plan->count];
		unsigned int copy = 1;

		*stream = input->manifest->streams[i];
		/* Bare files that would share a name in one directory become X, X-2, X-3. */
		while (!input->is_capture &&
		       (copy == 1 || clean_plan_find_job(plan, place, stream->name)))
			stream_name_copy(stream, input->name, copy++);
		plan->jobs[plan->count] = (struct clean_job){ .input = input, .place = place };
		err = add_key(plan, key_of(&place->status, stream->name), plan->count++);
	}
	return err;
}

static int plan_beside(struct clean_plan *plan, const struct clean_input *input)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s", input->path);
	if (input->is_capture)
		add_place(plan, path, input);
	else
		add_place(plan, dirname(path), NULL);
	return add_jobs(plan, input);
}

static bool is_same_clock(const struct trace_clock *a, const struct trace_clock *b)
{
	return a->hz == b->hz && a->bits == b->bits && a->anchor_count == b->anchor_count &&
	       !memcmp(a->anchors, b->anchors, a->anchor_count * sizeof(*a->anchors));
}

/* All bare files become one capture, which is the first place. */
static int plan_file_copy(struct clean_plan *plan, const struct clean_input *input)
{
	struct clean_place *place = plan->places;

	if (!place->model)
		add_place(plan, plan->directory, input)->is_copy = true;
	if (place->count == MAX_STREAMS)
		return fail(E2BIG, "%s: a capture holds at most %zu streams", place->path,
			    MAX_STREAMS);
	if (!is_same_clock(&input->manifest->clock, &place->model->manifest->clock))
		return fail(
			EINVAL,
			"%s and %s have different clocks, and a capture has one; clean them apart",
			place->model->path, input->path);
	return add_jobs(plan, input);
}

/* Makes @path, which has room for it, unlike all earlier ones: X, X-2, X-3 and so on. */
static int number_copy(struct clean_plan *plan, char *path)
{
	json_t *latest = json_object_get(plan->copies, path);
	char *end = path + strlen(path);

	while (json_object_get(plan->copies, path)) {
		json_integer_set(latest, json_integer_value(latest) + 1);
		sprintf(end, "-%u", (unsigned int)json_integer_value(latest));
	}
	if (json_object_set_new_nocheck(plan->copies, path, json_integer(1)))
		return fail_errno(ENOMEM, "%s", path);
	return 0;
}

/* A capture has a clock of its own, so among other inputs it gets a directory of its own. */
static int plan_capture_copy(struct clean_plan *plan, const struct clean_input *input)
{
	char real[PATH_MAX], path[PATH_MAX];
	int length = snprintf(path, sizeof(path), "%s", plan->directory);
	struct clean_place *place;
	struct stat source;

	if (fstat(input->fd, &source))
		return fail_errno(errno, "%s", input->path);
	/* A capture in an archive has no real path. */
	if (!realpath(input->path, real))
		snprintf(real, sizeof(real), "%s", input->name);
	if (plan->inputs.count > 1)
		length = snprintf(path, sizeof(path), "%s/%s", plan->directory, basename(real));
	if (length + sizeof("-4294967295") > sizeof(path))
		return fail_errno(ENAMETOOLONG, "%s", plan->directory);
	if (number_copy(plan, path))
		return -ENOMEM;
	place = add_place(plan, path, input);
	place->is_copy = !same_file(&place->status, &source);
	return add_jobs(plan, input);
}

int clean_plan_make(struct clean_plan *plan)
{
	const struct clean_input *inputs = plan->inputs.items;
	size_t streams = 0;
	int err = 0;

	for (size_t i = 0; i < plan->inputs.count; i++)
		streams += inputs[i].manifest->stream_count;
	/* Each array has one to spare, because calloc() may refuse to make an empty one. */
	plan->places = calloc(plan->inputs.count + 1, sizeof(*plan->places));
	plan->jobs = calloc(streams + 1, sizeof(*plan->jobs));
	plan->streams = calloc(streams + 1, sizeof(*plan->streams));
	plan->index = json_object();
	plan->copies = json_object();
	if (!plan->places || !plan->jobs || !plan->streams || !plan->index)
		return fail_errno(ENOMEM, "%s", inputs->path);
	for (size_t i = 0; i < plan->inputs.count && !err; i++) {
		struct stat file;

		err = fstat(inputs[i].fd, &file) ? fail_errno(errno, "%s", inputs[i].path) :
						   add_key(plan, key_of(&file, ""), i);
		if (!err && plan->directory && !inputs[i].is_capture)
			err = plan_file_copy(plan, &inputs[i]);
	}
	for (size_t i = 0; i < plan->inputs.count && !err; i++) {
		if (!plan->directory)
			err = plan_beside(plan, &inputs[i]);
		else if (inputs[i].is_capture)
			err = plan_capture_copy(plan, &inputs[i]);
	}
	return err;
}

void clean_plan_free(struct clean_plan *plan)
{
	for (size_t i = 0; i < plan->place_count; i++)
		if (plan->places[i].fd >= 0)
			close(plan->places[i].fd);
	free(plan->inputs.items);
	free(plan->places);
	free(plan->jobs);
	free(plan->streams);
	json_decref(plan->index);
	json_decref(plan->copies);
}
