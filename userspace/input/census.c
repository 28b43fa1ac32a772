// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "base/parallel.h"
#include "base/progress.h"
#include "input/census.h"
#include "input/reader.h"

static int note_events(void *context, const void *records, size_t count)
{
	const struct ft_record *record = records;
	struct event_set *seen = context;

	for (size_t i = 0; i < count; i++)
		seen->has[record[i].event] = true;
	return 0;
}

static void forget_events(void *seen)
{
	*(struct event_set *)seen = (struct event_set){ 0 };
}

static void set_recorded(struct manifest *manifest, const struct event_set *seen)
{
	manifest->recorded = (struct event_set){ 0 };
	for (unsigned int id = 0; id < FT_MARKED; id++) {
		const struct event *event = event_by_id(&manifest->events, id);

		manifest->recorded.has[event ? event->id : id] |= seen->has[id];
	}
}

static int read_stream(void *streams, size_t index)
{
	static const struct stream_visitor visitor = { note_events, forget_events };
	const struct stream *stream = (struct stream *)streams + index;
	struct event_set seen = { 0 };
	int err = stream_scan(stream->input, stream->info, VIEW_CLEAN, &visitor, &seen);

	if (!stream->input->is_directory)
		set_recorded(&stream->input->manifest, &seen);
	return err;
}

int census_take(const struct runs *runs)
{
	ARRAY_OF(struct stream) unread = { 0 };
	uint64_t bytes = 0;
	int err = 0;

	array_for_each(run, runs) {
		array_for_each(stream, &run->streams) {
			if (err || stream->info->kind == STREAM_SCHED ||
			    (stream->info->counted && stream->input->is_directory))
				continue;
			bytes += stream->info->counters.records * sizeof(struct ft_record);
			err = array_add(&unread, *stream);
		}
	}
	progress_begin(bytes);
	if (!err)
		err = parallel_run(unread.count, read_stream, unread.items);
	progress_end();
	free(unread.items);
	return err;
}
