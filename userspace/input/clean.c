// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/common.h"
#include "base/files.h"
#include "base/message.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "input/clean.h"
#include "clean/clean_files.h"
#include "clean/clean_survey.h"
#include "input/input_file.h"
#include "input/reader.h"

/* In a manifest: this capture was made by `clean -o`, so a rerun may replace it. */
#define COPY_KEY "copied"
/* In a manifest: the recorder did not live to finish this capture. */
#define RECOVERED_KEY "recovered"

struct file_path {
	char text[PATH_MAX + NAME_MAX + 8];
};

static struct file_path path_of(const struct clean_plan *plan, size_t job, const char *suffix)
{
	struct file_path path;

	snprintf(path.text, sizeof(path.text), "%s/%s%s", plan->jobs[job].place->path,
		 plan->streams[job].name, suffix);
	return path;
}

static int write_manifest(const struct clean_plan *plan, const struct clean_place *place,
			  bool finished)
{
	struct manifest manifest = place->model->manifest;
	bool is_capture = place->model->kind == INPUT_CAPTURE;
	int err;

	manifest.about = json_copy(manifest.about);
	if (!manifest.about ||
	    (!is_capture && json_object_set_new(manifest.about, "source", json_string("files"))) ||
	    (place->is_copy && json_object_set_new(manifest.about, COPY_KEY, json_true())) ||
	    (is_capture && finished && !manifest.complete &&
	     json_object_set_new(manifest.about, RECOVERED_KEY, json_true()))) {
		json_decref(manifest.about);
		return fail_errno(ENOMEM, "%s", place->path);
	}
	manifest.streams = &plan->streams[place->first];
	manifest.stream_count = place->count;
	manifest.complete = finished || (manifest.complete && !place->is_copy);
	err = manifest_write(&manifest, place->fd, place->path);
	json_decref(manifest.about);
	return err;
}

/* A copy may only take the place of an earlier copy, and must leave none of its streams out. */
static int check_earlier_manifest(const struct clean_plan *plan, const struct clean_place *place)
{
	struct manifest old;
	bool ours;
	int err;

	if (faccessat(place->fd, MANIFEST_NAME, F_OK, AT_SYMLINK_NOFOLLOW))
		return 0;
	err = manifest_read(&old, place->fd, place->path);
	if (err)
		return err;
	ours = json_is_true(json_object_get(old.about, COPY_KEY));
	for (size_t i = 0; i < old.stream_count && ours; i++)
		ours = stream_by_name(&plan->streams[place->first], place->count,
				      old.streams[i].name);
	manifest_free(&old);
	return ours ? 0 :
		      fail(EEXIST, "%s: holds another capture; name a new directory", place->path);
}

static int open_place(const struct clean_plan *plan, struct clean_place *place)
{
	place->fd = output_dir_open(place->path);
	if (place->fd < 0)
		return place->fd;
	if (flock(place->fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		return fail(EBUSY, "%s: is being recorded or cleaned; --check only reads it",
			    place->path);
	return place->is_copy ? check_earlier_manifest(plan, place) : 0;
}

static int refuse_if_input(const struct clean_plan *plan, const char *path)
{
	struct stat file, input;

	if (lstat(path, &file))
		return 0;
	for (size_t i = 0; i < plan->input_count; i++)
		if (!fstat(plan->inputs[i].fd, &input) && same_file(&input, &file))
			return fail(EEXIST, "%s: is the input %s", path, plan->inputs[i].path);
	return 0;
}

/* Everything short of the clean file, so that a refusal comes before any manifest changes. */
static int prepare_job(void *context, size_t index)
{
	const struct clean_plan *plan = context;
	const struct clean_job *job = &plan->jobs[index];
	const struct file_path clean = path_of(plan, index, ".clean");
	/* Where a raw file was cut short, its clean file may be all that is left of the rest. */
	bool owns_name = job->place->model && !job->place->is_copy && !job->input->size_differs;
	struct record_file raw;
	int err = stream_open_raw(&raw, job->input, job->source);

	if (err)
		return err;
	if (raw.kind != STREAM_SCHED)
		err = refuse_if_input(plan, clean.text);
	if (!err && raw.kind != STREAM_SCHED && !owns_name)
		err = clean_file_may_replace(clean.text, &raw);
	if (!err && job->place->is_copy)
		err = raw_file_copy(path_of(plan, index, ".raw").text, &raw);
	close(raw.fd);
	return err;
}

/* Until the new clean files are all there, the manifest must not vouch for the old ones. */
static int withdraw_clean_files(struct clean_plan *plan, const struct clean_place *place)
{
	bool changes = place->is_copy;

	for (size_t i = place->first; i < place->first + place->count; i++) {
		changes |= plan->streams[i].kind != STREAM_SCHED && !plan->streams[i].cleaned;
		plan->streams[i].cleaned &= !place->is_copy;
	}
	return changes ? write_manifest(plan, place, false) : 0;
}

static int prepare(struct clean_plan *plan)
{
	int err = 0;

	for (size_t i = 0; i < plan->place_count && !err; i++)
		if (plan->places[i].model)
			err = open_place(plan, &plan->places[i]);
	if (!err)
		err = parallel_run(plan->count, prepare_job, plan);
	for (size_t i = 0; i < plan->place_count && !err; i++)
		if (plan->places[i].model)
			err = withdraw_clean_files(plan, &plan->places[i]);
	return err;
}

static int clean_stream(struct clean_plan *plan, size_t index, const struct record_file *raw,
			struct sanitizer_counters *counters)
{
	const struct sanitizer_settings settings = sanitizer_settings_for(
		&plan->jobs[index].input->manifest.clock, plan->streams[index].big_endian);
	struct cleaning cleaning = { .raw = raw,
				     .settings = &settings,
				     .counters = counters,
				     .cores = MAX(parallel_cores() / plan->count, 1) };
	struct output_file output;
	int err;

	if (plan->options.check)
		return clean_survey(raw, &settings, cleaning.cores, NULL, counters);
	err = output_begin(&output, path_of(plan, index, ".clean").text);
	if (!err)
		err = output_finish(&output, clean_file_write(&output, &cleaning));
	plan->streams[index].cleaned |= !err;
	return err;
}

static int run_job(void *context, size_t index)
{
	struct clean_plan *plan = context;
	struct clean_job *job = &plan->jobs[index];
	struct sanitizer_counters counters = { 0 };
	struct record_file raw;
	int err = stream_open_raw(&raw, job->input, job->source);

	if (err)
		return err;
	counters.records = record_file_count(&raw);
	if (raw.kind != STREAM_SCHED)
		err = clean_stream(plan, index, &raw, &counters);
	if (!err)
		plan->streams[index].counters = counters;
	job->done = !err;
	close(raw.fd);
	return err;
}

static bool is_finished(const struct clean_plan *plan, const struct clean_place *place)
{
	for (size_t i = place->first; i < place->first + place->count; i++)
		if (!plan->jobs[i].done)
			return false;
	return true;
}

/* A wrapper's X.json vouches for its loose clean files, as a capture's manifest does. */
static int update_loose_manifest(const struct clean_plan *plan, size_t index)
{
	const struct clean_job *job = &plan->jobs[index];
	struct manifest manifest;
	char name[NAME_MAX + 1];
	bool all_cleaned = true;
	int dir_fd, err;

	if (!job->done || !job->input->has_manifest || job->place->model ||
	    !name_manifest(name, basename(job->input->path), true))
		return 0;
	dir_fd = output_dir_open(job->place->path);
	if (dir_fd < 0)
		return dir_fd;
	/* The input may be a link to a file whose manifest is elsewhere. */
	if (faccessat(dir_fd, name, F_OK, 0)) {
		close(dir_fd);
		return 0;
	}
	err = manifest_read_as(&manifest, dir_fd, job->place->path, name);
	if (!err) {
		if (!manifest.clock.hz && job->input->manifest.clock.hz)
			manifest_learn_rate(&manifest, job->input->manifest.clock.hz);
		for (size_t i = 0; i < manifest.stream_count; i++) {
			if (!strcmp(manifest.streams[i].name, plan->streams[index].name))
				manifest.streams[i] = plan->streams[index];
			all_cleaned &= manifest.streams[i].cleaned;
		}
		if (all_cleaned && !manifest.complete)
			json_object_set_new(manifest.about, RECOVERED_KEY, json_true());
		manifest.complete |= all_cleaned;
		err = manifest_write_as(&manifest, dir_fd, job->place->path, name);
		manifest_free(&manifest);
	}
	close(dir_fd);
	return err;
}

int clean_plan_run(struct clean_plan *plan)
{
	int err;

	scan_progress_begin(plan->inputs, plan->input_count);
	err = plan->options.check ? 0 : prepare(plan);
	if (!err)
		err = parallel_run(plan->count, run_job, plan);
	progress_end();
	for (size_t i = 0; i < plan->place_count; i++) {
		const struct clean_place *place = &plan->places[i];

		if (place->fd >= 0 && is_finished(plan, place) && (place->count || !err)) {
			int failure = write_manifest(plan, place, true);

			err = err ? err : failure;
		}
	}
	for (size_t i = 0; i < plan->count && !plan->options.check; i++) {
		int failure = update_loose_manifest(plan, i);

		err = err ? err : failure;
	}
	return err;
}
