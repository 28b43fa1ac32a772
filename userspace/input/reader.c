// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/mapping.h"
#include "base/message.h"
#include "base/progress.h"
#include "base/scratch.h"
#include "clean/clean.h"
#include "input/reader.h"
#include "clean/relay.h"

/* Takes over @fd, which may be a failure. */
static int adopt(struct record_file *file, int fd, const struct input *input,
		 const struct stream_info *stream, const char *suffix)
{
	int err;

	if (fd < 0)
		return fd;
	file->fd = fd;
	file->kind = stream->kind;
	file->foreign = stream->big_endian != FT_BIG_ENDIAN;
	if (input->kind == INPUT_CAPTURE)
		snprintf(file->path, sizeof(file->path), "%s/%s%s", input->path, stream->name,
			 suffix);
	else
		snprintf(file->path, sizeof(file->path), "%s", input->path);
	err = record_file_measure(file);
	if (err)
		close(fd);
	return err;
}

int stream_open_raw(struct record_file *file, const struct input *input,
		    const struct stream_info *stream)
{
	return adopt(file, input_open_raw(input, stream), input, stream, ".raw");
}

/* Returns 1 if the records of @file have yet to be cleaned, and 0 if not. */
static int open_view(struct record_file *file, const struct input *input,
		     const struct stream_info *stream, enum stream_view view)
{
	bool wants_rules = view == VIEW_CLEAN && stream->kind != STREAM_SCHED;
	int err;

	if (wants_rules && stream->cleaned)
		return adopt(file, input_open_clean(input, stream), input, stream, ".clean");
	err = stream_open_raw(file, input, stream);
	return err ? err : wants_rules;
}

static int scan_cleaning(const struct record_file *file, const struct input *input,
			 struct stream_info *stream, const struct stream_visitor *visitor,
			 void *context)
{
	struct cleaning cleaning = {
		.raw = file,
		.settings = sanitizer_settings_for(&input->manifest.clock, stream->big_endian),
		.to = CLEAN_TO_VISITOR,
		.visitor = visitor,
		.context = context,
	};
	int err = clean_file(&cleaning);

	if (!err)
		stream->counters = cleaning.counters;
	return err;
}

int stream_scan(const struct input *input, struct stream_info *stream, enum stream_view view,
		const struct stream_visitor *visitor, void *context)
{
	struct record_file file;
	int err, unclean = open_view(&file, input, stream, view);

	if (unclean < 0)
		return unclean;
	err = unclean ? scan_cleaning(&file, input, stream, visitor, context) :
			record_file_scan(&file, visitor, context);
	close(file.fd);
	return err;
}

struct clean_view {
	const struct input *input;
	struct stream_info *stream;
};

static int scan_clean_view(void *source, const struct stream_visitor *visitor, void *context)
{
	const struct clean_view *view = source;

	return stream_scan(view->input, view->stream, VIEW_CLEAN, visitor, context);
}

int stream_scan_ahead(const struct input *input, struct stream_info *stream,
		      const struct stream_visitor *visitor, void *context)
{
	return relay_scan(scan_clean_view, &(struct clean_view){ input, stream }, visitor, context);
}

static int map_file(struct stream_map *map, const struct record_file *file)
{
	uint64_t count = record_file_count(file), size = count * stream_record_size(file->kind);
	const void *records;

	if (size != (size_t)size)
		return fail(EFBIG, "%s: too large for this command on a 32-bit machine",
			    file->path);
	records = size ? mapping_open(file->fd, 0, size, file->path) : NULL;
	if (size && !records)
		return -EIO;
	*map = (struct stream_map){ records, count, size };
	return 0;
}

static int map_copy(struct stream_map *map, const struct input *input, struct stream_info *stream,
		    enum stream_view view)
{
	struct record_file copy = { .fd = scratch_open(),
				    .kind = stream->kind,
				    .path = SCRATCH_NAME };
	int err;

	if (copy.fd < 0)
		return copy.fd;
	err = stream_scan(input, stream, view, &record_file_writer, &copy);
	if (!err)
		err = map_file(map, &copy);
	close(copy.fd);
	return err;
}

int stream_map(struct stream_map *map, const struct input *input, struct stream_info *stream,
	       enum stream_view view)
{
	struct record_file file;
	int err, unclean = open_view(&file, input, stream, view);

	*map = (struct stream_map){ 0 };
	if (unclean < 0)
		return unclean;
	err = unclean || file.foreign ? map_copy(map, input, stream, view) : map_file(map, &file);
	close(file.fd);
	return err;
}

void stream_unmap(struct stream_map *map)
{
	if (map->size)
		mapping_close(map->records);
	*map = (struct stream_map){ 0 };
}

void scan_progress_begin(const struct input *inputs, size_t count)
{
	uint64_t total = 0;

	for (size_t i = 0; i < count; i++)
		total += inputs[i].size;
	progress_begin(total);
}
