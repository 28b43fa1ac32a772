// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/common.h"
#include "base/files.h"
#include "base/message.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "clean/relay.h"
#include "input/reader.h"
#include "input/result_file.h"
#include "export/export.h"

#define BUFFER_SIZE (64 * KIB)
#define WRITEBACK_BYTES (2 * MIB)

struct export_job {
	const struct export_request *request;
	const struct sample_encoding *encoding;
	struct sample_sources sources;
	uint64_t verdicts[VERDICTS];
};

/* A part of a file, on its way to the thread that writes. */
struct piece {
	const struct output_file *output;
	uint64_t offset;
	bool leaves_cache;
	char bytes[BUFFER_SIZE + ENCODED_SAMPLE_SIZE];
};

struct sample_file {
	struct result_file result; /* its stream is NULL if the kind is not wanted */
	char *cursor;
	struct leading_digits digits;
	struct piece piece;
};

/* The files of one task with --by task, and otherwise all of a source. */
struct file_set {
	char key[48]; /* "_task=NAME", or empty */
	struct file_set *next;
	struct sample_file *files[]; /* by kind */
};

struct source_job {
	const struct export_job *job;
	const struct sample_source *source;
	struct file_set *sets, *set; /* all of them, and that of the samples that come now */
	void *tree; /* the sets by key */
	const struct stream_visitor *writer; /* of full pieces */
	void *writer_context;
	uint64_t verdicts[VERDICTS];
};

static bool is_device_name(const struct stream_info *stream)
{
	const char *kind = stream_kind_name(stream->kind), *number = stream->name + strlen(kind);

	return !strncmp(stream->name, kind, strlen(kind)) && *number &&
	       !number[strspn(number, "0123456789")];
}

/* A capture's cpu0 becomes CAPTURE_cpu=0, since that is the key that scripts combine over. */
static void base_name(const struct sample_source *source, char base[PATH_MAX])
{
	const struct stream_info *stream = source->stream;
	struct name_text path;

	if (source->of_jobs && !source->input->is_directory) {
		snprintf(base, PATH_MAX, "%s", basename(source->input->run->name));
		return;
	}
	if (!source->input->is_directory) {
		input_stem(source->input, &path);
		name_remove_key(path.text, "overhead");
		snprintf(base, PATH_MAX, "%s",
			 strcmp(path.text, "-") ? basename(path.text) : "stdin");
		return;
	}
	if (!realpath(source->input->path, path.text))
		input_stem(source->input, &path);
	if (source->of_jobs)
		snprintf(base, PATH_MAX, "%.255s", basename(path.text));
	else if (is_device_name(stream))
		snprintf(base, PATH_MAX, "%.255s_%s=%s", basename(path.text),
			 stream_kind_name(stream->kind),
			 stream->name + strlen(stream_kind_name(stream->kind)));
	else
		snprintf(base, PATH_MAX, "%.255s_%s", basename(path.text), stream->name);
}

/* The underscore parts keys, and a task or a log's state can be called anything. */
static void tame(char *name, size_t length)
{
	for (; length--; name++)
		if (*name == '_' || *name == '/' || (unsigned char)*name <= ' ' || *name == 0x7f)
			*name = '-';
}

static char *file_path(const struct export_job *job, const struct sample_source *source,
		       const char *key, const char *overhead)
{
	const char *extension = job->encoding->extension;
	char base[PATH_MAX], *path;
	int length;

	base_name(source, base);
	length = asprintf(&path, "%s/%s%s%soverhead=%s%s", job->request->path, base, key,
			  *base || *key ? "_" : "", overhead, extension);
	if (length < 0)
		return NULL;
	tame(path + length - strlen(extension) - strlen(overhead), strlen(overhead));
	return path;
}

/*
 * Adds the paths of a source's files to the keys of @paths, and refuses one that is there already.
 */
static int claim_paths(json_t *paths, const struct export_job *job,
		       const struct sample_source *source)
{
	int err = 0;

	for (size_t i = 0; i < sample_kind_count(source) && !err; i++) {
		struct sample_kind kind = sample_kind(source, i);
		char *path;

		if (!kind.wanted)
			continue;
		path = file_path(job, source, "", kind.name);
		if (path && json_object_get(paths, path))
			err = fail(
				EEXIST,
				"two inputs would both give %s; export them to different directories",
				path);
		else if (!path || json_object_set_new_nocheck(paths, path, json_true()))
			err = fail_errno(ENOMEM, "%s", job->request->path);
		free(path);
	}
	return err;
}

static int open_file(struct source_job *task, unsigned int event)
{
	const struct export_request *request = task->job->request;
	struct sample_kind kind = sample_kind(task->source, event);
	struct sample_file *file = malloc(sizeof(*file));
	char *path = file_path(task->job, task->source, task->set->key, kind.name);
	int err;

	if (!file || !path) {
		free(file);
		free(path);
		return fail_errno(ENOMEM, "%s", request->path);
	}
	file->cursor = file->piece.bytes;
	file->piece.output = &file->result.output;
	file->piece.offset = 0;
	file->piece.leaves_cache = task->job->encoding->leaves_cache;
	file->digits.value = 0;
	file->result.stream = NULL;
	/* The name is proof enough that a file is an earlier export. */
	err = kind.wanted ? result_open(&file->result, path, "", &request->runs) : 0;
	if (err)
		free(file);
	else
		task->set->files[event] = file;
	free(path);
	return err;
}

/* The disk works meanwhile, and the sync at the end finds little left to do. */
static void start_writeback(const struct piece *piece, off_t offset)
{
	/* The pages that it is done with are used again, which costs less than fresh ones. */
	if (piece->leaves_cache && offset)
		posix_fadvise(piece->output->fd, 0, offset, POSIX_FADV_DONTNEED);
	sync_file_range(piece->output->fd, offset, WRITEBACK_BYTES, SYNC_FILE_RANGE_WRITE);
}

static int write_piece(const struct piece *piece, size_t size)
{
	int err = write_fully(piece->output->fd, piece->bytes, size, (off_t)piece->offset);
	uint64_t end = piece->offset + size;

	if (size && end % WRITEBACK_BYTES == 0)
		start_writeback(piece, (off_t)(end - WRITEBACK_BYTES));
	return err ? fail_errno(-err, "%s", piece->output->path) : 0;
}

static int write_full_pieces(void *context, const void *block, size_t count)
{
	const struct piece *pieces = block;
	int err = 0;

	for (size_t i = 0; i < count && !err; i++)
		err = write_piece(&pieces[i], BUFFER_SIZE);
	return err;
}

/* The kernel takes whole pages fastest, so what goes beyond them begins the next piece. */
static int send_piece(const struct source_job *task, struct sample_file *file)
{
	struct piece *piece = &file->piece;
	int err = task->writer->visit(task->writer_context, piece, 1);

	memcpy(piece->bytes, piece->bytes + BUFFER_SIZE, ENCODED_SAMPLE_SIZE);
	piece->offset += BUFFER_SIZE;
	file->cursor -= BUFFER_SIZE;
	return err;
}

static int write_samples(void *context, const struct sample *samples, size_t count)
{
	struct source_job *task = context;
	int err = 0;

	for (const struct sample *sample = samples; sample < samples + count && !err; sample++) {
		struct sample_file *file;

		if (!task->set->files[sample->event])
			err = open_file(task, sample->event);
		file = task->set->files[sample->event];
		if (!file || !file->result.stream)
			continue;
		task->verdicts[sample->verdict]++;
		if (sample->verdict == VERDICT_KEPT)
			file->cursor =
				task->job->encoding->encode(file->cursor, sample, &file->digits);
		if (file->cursor >= file->piece.bytes + BUFFER_SIZE)
			err = send_piece(task, file);
	}
	return err;
}

static int close_file(struct sample_file *file, int err)
{
	return result_close(&file->result,
			    err ?: write_piece(&file->piece, file->cursor - file->piece.bytes));
}

static int compare_keys(const void *left, const void *right)
{
	return strcmp(left, right);
}

static int use_set(struct source_job *task, const char *key)
{
	struct file_set **found = tfind(key, &task->tree, compare_keys), *set;

	if (found) {
		task->set = *found;
		return 0;
	}
	set = calloc(1,
		     sizeof(*set) + sample_kind_count(task->source) * sizeof(struct sample_file *));
	if (!set)
		return fail(ENOMEM, "out of memory");
	snprintf(set->key, sizeof(set->key), "%s", key);
	set->next = task->sets;
	task->sets = task->set = set;
	return tsearch(set, &task->tree, compare_keys) ? 0 : fail(ENOMEM, "out of memory");
}

static int enter_task(void *context, uint32_t which)
{
	struct source_job *task = context;
	struct name_text label;
	char key[sizeof(task->set->key)];

	if (!source_task_label(task->source, which, &label))
		return use_set(task, "");
	tame(label.text, strlen(label.text));
	snprintf(key, sizeof(key), "_task=%.40s", label.text);
	return use_set(task, key);
}

static int encode_source(void *context, const struct stream_visitor *writer, void *writer_context)
{
	static const struct sample_visitor visitor = { .visit = write_samples,
						       .enter_task = enter_task };
	struct source_job *task = context;

	task->writer = writer;
	task->writer_context = writer_context;
	return use_set(task, "") ?: samples_scan(task->source, &visitor, task);
}

static int export_source(void *context, size_t index)
{
	static const struct stream_visitor writer = { .visit = write_full_pieces };
	struct export_job *job = context;
	struct source_job task = { .job = job, .source = &job->sources.items[index] };
	size_t kinds = sample_kind_count(task.source);
	/* Writing costs the kernel as much as all the rest, so it gets a spare core. */
	int err = source_has_spare_core(task.source) ?
			  relay_scan(encode_source, &task, sizeof(struct piece), &writer, NULL) :
			  encode_source(&task, &writer, NULL);

	for (const struct file_set *set = task.sets; set; set = set->next) {
		for (size_t i = 0; i < kinds; i++) {
			struct sample_file *file = set->files[i];

			if (file && file->result.stream)
				err = close_file(file, err);
			free(file);
		}
	}
	tdestroy(task.tree, free);
	for (int verdict = 0; verdict < VERDICTS; verdict++)
		__atomic_fetch_add(&job->verdicts[verdict], task.verdicts[verdict],
				   __ATOMIC_RELAXED);
	return err;
}

static int export_sources(struct export_job *job)
{
	json_t *paths = json_object();
	int err = 0, dir_fd;

	array_for_each(source, &job->sources)
		err = err ?: claim_paths(paths, job, source);
	json_decref(paths);
	dir_fd = err ?: output_dir_open(job->request->path);
	if (dir_fd < 0)
		return dir_fd;
	close(dir_fd);
	scan_progress_begin(job->request->runs.inputs, job->request->runs.input_count);
	err = parallel_run(job->sources.count, export_source, job);
	progress_end();
	sample_sources_warn(&job->sources);
	if (!err)
		note_no_samples(&job->sources, job->verdicts);
	return err;
}

int sample_files_write(const struct export_request *request, const struct sample_encoding *encoding)
{
	struct export_job job = { .request = request, .encoding = encoding };
	int err;

	if (!strcmp(request->path, "-") || has_extension(request->path, encoding->extension))
		return fail(EINVAL,
			    "%s: each overhead gets a file of its own, so -o names a directory",
			    request->path);
	err = sample_sources_open(&job.sources, &request->runs, &request->samples) ?:
		      export_sources(&job);
	sample_sources_close(&job.sources);
	return err;
}
