// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/message.h"
#include "input/clean.h"
#include "clean/clean_files.h"

int clean_accepts(const struct input *input)
{
	const struct stream_info *stream = input->manifest.streams;

	if (input->kind != INPUT_TRACE || stream->kind == STREAM_SCHED)
		return fail(EINVAL, "%s: is %s, not an overhead trace", input->path,
			    input_describe(input));
	if (stream->cleaned)
		return fail(EINVAL, "%s: is clean already, and a second cleaning would change it",
			    input->path);
	return 0;
}

static int check_input(const struct input *input, const struct clean_options *options)
{
	const char *path = input->path;

	if (input->kind == INPUT_CAPTURE)
		return 0;
	if (clean_accepts(input))
		return -EINVAL;
	if (options->check || options->directory)
		return 0;
	if (!strcmp(path, "-") || input->spooled)
		return fail(EINVAL, "%s: a stream has no place beside it; give -o DIR or --check",
			    path);
	if (is_capture_member(path))
		return fail(EINVAL, "%s: is part of a capture; name its directory, or give -o DIR",
			    path);
	return 0;
}

static struct clean_place *add_place(struct clean_plan *plan, const char *path,
				     const struct input *model, bool is_copy)
{
	struct clean_place *place = &plan->places[plan->place_count++];
	struct stat status;

	*place = (struct clean_place){
		.model = model, .is_copy = is_copy, .fd = -1, .first = plan->count
	};
	snprintf(place->path, sizeof(place->path), "%s", path);
	if (!stat(path, &status)) {
		place->device = status.st_dev;
		place->inode = status.st_ino;
	}
	return place;
}

static void add_streams(struct clean_plan *plan, struct clean_place *place,
			const struct input *input)
{
	for (size_t i = 0; i < input->manifest.stream_count; i++, place->count++) {
		plan->streams[plan->count] = input->manifest.streams[i];
		plan->jobs[plan->count++] =
			(struct clean_job){ input, &input->manifest.streams[i], place, false };
	}
}

static bool is_at(const struct clean_place *place, dev_t device, ino_t inode)
{
	return place->device == device && place->inode == inode;
}

/* Names the latest stream unlike the others that go to its directory: X, X-2, X-3. */
static int name_uniquely(struct clean_plan *plan, const char *path)
{
	const struct clean_place *place = &plan->places[plan->place_count - 1];
	struct stream_info *stream = &plan->streams[plan->count - 1];
	struct stream_info *rivals = calloc(plan->count, sizeof(*rivals));
	size_t count = 0;

	if (!rivals)
		return fail_errno(ENOMEM, "%s", path);
	stream_name_after(stream, path, NULL, 0);
	for (const struct clean_place *other = plan->places; other <= place; other++) {
		if (!is_at(other, place->device, place->inode))
			continue;
		for (size_t i = other->first; i < other->first + other->count - (other == place);
		     i++)
			if (!strncmp(plan->streams[i].name, stream->name, strlen(stream->name)))
				rivals[count++] = plan->streams[i];
	}
	stream_name_after(stream, path, rivals, count);
	free(rivals);
	return 0;
}

static int plan_beside(struct clean_plan *plan, const struct input *input)
{
	char path[PATH_MAX];

	if (input->kind == INPUT_CAPTURE) {
		add_streams(plan, add_place(plan, input->path, input, false), input);
		return 0;
	}
	snprintf(path, sizeof(path), "%s", input->path);
	add_streams(plan, add_place(plan, dirname(path), NULL, false), input);
	return name_uniquely(plan, input->path);
}

/* Files that were recorded with a manifest bring its clock along. */
static bool is_same_clock(const struct trace_clock *a, const struct trace_clock *b)
{
	return a->hz == b->hz && a->bits == b->bits && a->anchor_count == b->anchor_count &&
	       !memcmp(a->anchors, b->anchors, a->anchor_count * sizeof(*a->anchors));
}

/* All bare files become one capture. */
static int plan_bare_files(struct clean_plan *plan)
{
	struct clean_place *place = NULL;
	int err = 0;

	for (size_t i = 0; i < plan->input_count && !err; i++) {
		const struct input *input = &plan->inputs[i];

		if (input->kind == INPUT_CAPTURE)
			continue;
		if (!place)
			place = add_place(plan, plan->options.directory, input, true);
		if (place->count == MAX_STREAMS)
			return fail(E2BIG, "%s: a capture holds at most %zu streams", place->path,
				    MAX_STREAMS);
		if (!is_same_clock(&input->manifest.clock, &place->model->manifest.clock))
			return fail(
				EINVAL,
				"%s and %s have different clocks, and a capture has one; clean them apart",
				place->model->path, input->path);
		add_streams(plan, place, input);
		err = name_uniquely(plan, input->path);
	}
	return err;
}

static bool has_place(const struct clean_plan *plan, const char *path)
{
	for (size_t i = 0; i < plan->place_count; i++)
		if (!strcmp(plan->places[i].path, path))
			return true;
	return false;
}

/* A capture has a clock of its own, so among other inputs it gets a directory of its own. */
static int plan_capture_copy(struct clean_plan *plan, const struct input *input)
{
	const char *directory = plan->options.directory;
	char real[PATH_MAX], path[PATH_MAX];
	int length = snprintf(path, sizeof(path), "%s", directory);
	struct clean_place *place;
	struct stat source;

	if (!realpath(input->path, real) || fstat(input->fd, &source))
		return fail_errno(errno, "%s", input->path);
	if (plan->input_count > 1)
		length = snprintf(path, sizeof(path), "%s/%s", directory, basename(real));
	if (length + sizeof("-4294967295") > sizeof(path))
		return fail_errno(ENAMETOOLONG, "%s", directory);
	for (unsigned int copy = 2; has_place(plan, path); copy++)
		snprintf(path + length, sizeof(path) - length, "-%u", copy);
	place = add_place(plan, path, input, true);
	place->is_copy = !is_at(place, source.st_dev, source.st_ino);
	add_streams(plan, place, input);
	return 0;
}

int clean_plan_make(struct clean_plan *plan, const struct input *inputs, size_t count,
		    const struct clean_options *options)
{
	size_t streams = 1;
	int err = 0;

	*plan = (struct clean_plan){ .options = *options, .inputs = inputs, .input_count = count };
	for (size_t i = 0; i < count && !err; i++) {
		err = check_input(&inputs[i], options);
		streams += inputs[i].manifest.stream_count;
	}
	if (err || !count)
		return err;
	plan->places = calloc(count, sizeof(*plan->places));
	plan->jobs = calloc(streams, sizeof(*plan->jobs));
	plan->streams = calloc(streams, sizeof(*plan->streams));
	if (!plan->places || !plan->jobs || !plan->streams)
		return fail_errno(ENOMEM, "%s", inputs->path);
	if (options->directory)
		err = plan_bare_files(plan);
	for (size_t i = 0; i < count && !err; i++) {
		if (!options->directory)
			err = plan_beside(plan, &inputs[i]);
		else if (inputs[i].kind == INPUT_CAPTURE)
			err = plan_capture_copy(plan, &inputs[i]);
	}
	return err;
}

void clean_plan_free(struct clean_plan *plan)
{
	for (size_t i = 0; i < plan->place_count; i++)
		if (plan->places[i].fd >= 0)
			close(plan->places[i].fd);
	free(plan->places);
	free(plan->jobs);
	free(plan->streams);
}
