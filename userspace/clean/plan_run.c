// SPDX-License-Identifier: GPL-2.0-only
/*
 * A plan runs in an order that is safe to interrupt. First comes whatever may refuse, then the
 * manifests stop vouching for old clean files, then the streams are cleaned, and last the
 * manifests get the results.
 */
#include <errno.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/message.h"
#include "base/parallel.h"
#include "clean/clean.h"
#include "clean/earlier_files.h"
#include "clean/plan.h"

/* A manifest has this key if `clean -o` made the capture, so that a rerun may replace it. */
#define COPY_KEY "copied"
/* A manifest has this key if the recorder did not live to finish it. */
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
	struct manifest manifest = *place->model->manifest;
	bool is_capture = place->model->is_capture;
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

static int lock_place(const struct clean_plan *plan, struct clean_place *place)
{
	place->fd = output_dir_open(place->path);
	if (place->fd < 0)
		return place->fd;
	if (flock(place->fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		return fail(EBUSY, "%s: is being recorded or cleaned; --check only reads it",
			    place->path);
	return place->is_copy ? check_earlier_manifest(plan, place) : 0;
}

static int check_clean_path(const struct clean_plan *plan, const struct clean_job *job,
			    const char *path, const struct record_file *raw)
{
	struct stat file;
	const struct clean_input *input =
		lstat(path, &file) ? NULL : clean_plan_find_input(plan, &file);

	if (input)
		return fail(EEXIST, "%s: is the input %s", path, input->path);
	/* A capture owns its clean files, unless one may be all that is left of a cut raw file. */
	if (job->place->model && !job->place->is_copy && !job->input->size_differs)
		return 0;
	return check_earlier_clean_file(path, raw);
}

static int prepare_job(void *context, size_t index)
{
	const struct clean_plan *plan = context;
	const struct clean_job *job = &plan->jobs[index];
	struct record_file raw;
	int err = plan->open_raw(&raw, job->input->handle, &plan->streams[index]);

	if (err)
		return err;
	if (raw.kind != STREAM_SCHED)
		err = check_clean_path(plan, job, path_of(plan, index, ".clean").text, &raw);
	if (!err && job->place->is_copy)
		err = copy_raw_file_once(path_of(plan, index, ".raw").text, &raw);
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
			err = lock_place(plan, &plan->places[i]);
	if (!err)
		err = parallel_run(plan->count, prepare_job, plan);
	for (size_t i = 0; i < plan->place_count && !err; i++)
		if (plan->places[i].model)
			err = withdraw_clean_files(plan, &plan->places[i]);
	return err;
}

static int run_job(void *context, size_t index)
{
	struct clean_plan *plan = context;
	struct clean_job *job = &plan->jobs[index];
	struct stream_info *stream = &plan->streams[index];
	const struct file_path path = path_of(plan, index, ".clean");
	struct record_file raw;
	struct cleaning cleaning = {
		.raw = &raw,
		.settings =
			sanitizer_settings_for(&job->input->manifest->clock, stream->big_endian),
		.cores = parallel_cores() / plan->count,
		.to = plan->check ? CLEAN_TO_NOWHERE : CLEAN_TO_FILE,
		.path = path.text,
	};
	int err = plan->open_raw(&raw, job->input->handle, stream);

	if (err)
		return err;
	cleaning.counters.records = record_file_count(&raw);
	if (raw.kind != STREAM_SCHED)
		err = clean_file(&cleaning);
	close(raw.fd);
	stream->counted = !err && raw.kind != STREAM_SCHED;
	if (err)
		return err;
	stream->counters = cleaning.counters;
	stream->cleaned |= raw.kind != STREAM_SCHED && !plan->check;
	job->done = true;
	return 0;
}

static int finish_place(const struct clean_plan *plan, const struct clean_place *place)
{
	for (size_t i = place->first; i < place->first + place->count; i++)
		if (!plan->jobs[i].done)
			return 0;
	return write_manifest(plan, place, true);
}

/* Gives a wrapper's @manifest the results of @job and of all others that it lists. */
static void list_results(struct clean_plan *plan, const struct clean_job *job,
			 struct manifest *manifest)
{
	bool all_cleaned = true;

	if (!manifest->clock.hz && job->input->manifest->clock.hz)
		manifest_learn_rate(manifest, job->input->manifest->clock.hz);
	for (size_t i = 0; i < manifest->stream_count; i++) {
		struct stream_info *stream = &manifest->streams[i];
		struct clean_job *own = clean_plan_find_job(plan, job->place, stream->name);

		if (own && own->done && *own->input->wrapper_manifest) {
			*stream = plan->streams[own - plan->jobs];
			own->listed = true;
		}
		all_cleaned &= stream->cleaned;
	}
	if (all_cleaned && !manifest->complete)
		json_object_set_new(manifest->about, RECOVERED_KEY, json_true());
	manifest->complete |= all_cleaned;
}

/* The input's table has the events of --event-table too. */
static int add_events(struct manifest *manifest, const struct clean_input *input)
{
	for (unsigned int id = 0; id < FT_EVENT_IDS; id++) {
		const struct event *event = &input->manifest->events.events[id];

		if (event->owns_text && !event_table_clash(&manifest->events, event) &&
		    event_table_add(&manifest->events, event))
			return fail_errno(ENOMEM, "%s", input->path);
	}
	return 0;
}

/* A wrapper's X.json vouches for its loose clean files, as a capture's manifest does. */
static int finish_wrapper(struct clean_plan *plan, const struct clean_job *job)
{
	const char *name = job->input->wrapper_manifest, *directory = job->place->path;
	int err = 0, fd = output_dir_open(directory);
	struct manifest manifest;

	if (fd < 0)
		return fd;
	/* The input may be a link to a file whose manifest is elsewhere. */
	if (!faccessat(fd, name, F_OK, 0)) {
		err = manifest_read_as(&manifest, fd, directory, name);
		if (!err) {
			list_results(plan, job, &manifest);
			err = add_events(&manifest, job->input) ?:
				      manifest_write_as(&manifest, fd, directory, name);
			manifest_free(&manifest);
		}
	}
	close(fd);
	return err;
}

int clean_plan_run(struct clean_plan *plan)
{
	int err = plan->check ? 0 : prepare(plan);

	if (err)
		return err;
	err = parallel_run(plan->count, run_job, plan);
	for (size_t i = 0; i < plan->place_count && !plan->check; i++) {
		const struct clean_place *place = &plan->places[i];
		const struct clean_job *job = &plan->jobs[place->first];
		int failure = 0;

		if (place->model)
			failure = finish_place(plan, place);
		else if (job->done && *job->input->wrapper_manifest && !job->listed)
			failure = finish_wrapper(plan, job);
		err = err ? err : failure;
	}
	return err;
}
