// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "base/parallel.h"
#include "base/progress.h"
#include "clean/clean.h"
#include "clean/relay.h"
#include "input/cleanable.h"
#include "input/reader.h"

static int open_stream(struct record_file *file, const struct input *input,
		       const struct stream_info *stream, bool clean)
{
	int err;

	*file = (struct record_file){ .kind = stream->kind,
				      .parts = &stream->parts,
				      .foreign = stream->big_endian != FT_BIG_ENDIAN };
	file->fd = input->format->open_stream(input, stream, clean, file->path);
	if (file->fd < 0)
		return file->fd;
	err = record_file_measure(file);
	if (err)
		close(file->fd);
	return err;
}

int stream_open_raw(struct record_file *file, const struct input *input,
		    const struct stream_info *stream)
{
	return open_stream(file, input, stream, false);
}

/* Returns 1 if the records of @file have yet to be cleaned, and 0 if not. */
static int open_view(struct record_file *file, const struct input *input,
		     const struct stream_info *stream, enum stream_view view)
{
	bool wants_rules = view == VIEW_CLEAN && stream->kind != STREAM_SCHED;
	int err;

	if (wants_rules && stream->cleaned)
		return open_stream(file, input, stream, true);
	err = stream_open_raw(file, input, stream);
	return err ? err : wants_rules;
}

/* @cleaning has only its destination. */
static int scan_cleaning(const struct record_file *file, const struct input *input,
			 struct stream_info *stream, struct cleaning cleaning)
{
	int err;

	cleaning.raw = file;
	cleaning.settings = sanitizer_settings_for(&input->manifest.clock, stream->big_endian);
	/* A capture's raw file must give what its clean file would. */
	cleaning.settings.heeds_marks = !input->is_directory && !input_is_capture_member(input);
	cleaning.settings.only_rule_3 = cleaning.settings.heeds_marks && stream->parts.has_marks;
	err = clean_file(&cleaning);
	if (!err) {
		stream->counters = cleaning.counters;
		stream->counted = true;
	}
	return err;
}

int stream_scan(const struct input *input, struct stream_info *stream, enum stream_view view,
		const struct stream_visitor *visitor, void *context)
{
	const struct cleaning cleaning = { .to = CLEAN_TO_VISITOR,
					   .visitor = visitor,
					   .context = context };
	struct record_file file;
	int err, unclean = open_view(&file, input, stream, view);

	if (unclean < 0)
		return unclean;
	err = unclean ? scan_cleaning(&file, input, stream, cleaning) :
			record_file_scan(&file, visitor, context);
	close(file.fd);
	return err;
}

static int scan_clean_view(void *context, const struct stream_visitor *visitor, void *its_context)
{
	const struct sample_source *source = context;

	return stream_scan(source->input, source->stream, VIEW_CLEAN, visitor, its_context);
}

int sample_source_scan(const struct sample_source *source, const struct stream_visitor *visitor,
		       void *context)
{
	return source_has_spare_core(source) ?
		       relay_scan(scan_clean_view, (void *)source, sizeof(struct ft_record),
				  visitor, context) :
		       scan_clean_view((void *)source, visitor, context);
}

struct shared_file {
	struct record_file file;
	const struct shares *shares;
};

static int scan_share(void *context, size_t index)
{
	const struct shared_file *shared = context;
	const struct share *share = &shared->shares->items[index];
	int err = record_file_scan_range(
		&shared->file, share->first, record_file_count(&shared->file),
		&(struct stream_visitor){ .visit = shared->shares->visit }, share->context);

	return err == SHARE_HAS_ENOUGH ? 0 : err;
}

int sample_source_scan_shares(const struct sample_source *source, const struct shares *shares)
{
	const struct cleaning cleaning = { .to = CLEAN_TO_SHARES, .shares = shares };
	struct shared_file shared = { .shares = shares };
	int err, unclean = open_view(&shared.file, source->input, source->stream, VIEW_CLEAN);

	if (unclean < 0)
		return unclean;
	if (shares->items[shares->count - 1].first >= record_file_count(&shared.file))
		err = SHARES_FAILED;
	else if (unclean)
		err = scan_cleaning(&shared.file, source->input, source->stream, cleaning);
	else
		err = parallel_run(shares->count, scan_share, &shared);
	if (err == SHARES_FAILED)
		progress_extend(shared.file.size);
	close(shared.file.fd);
	return err;
}

void scan_progress_begin(const struct input *inputs, size_t count)
{
	uint64_t total = 0;

	for (size_t i = 0; i < count; i++)
		total += inputs[i].size;
	progress_begin(total);
}
