// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "base/parallel.h"
#include "base/progress.h"
#include "input/census.h"
#include "input/reader.h"
#include "input/unknown_ids.h"

static int note_events(void *context, const void *records, size_t count)
{
	const struct ft_record *record = records;
	uint64_t *counts = context;

	for (size_t i = 0; i < count; i++)
		counts[record[i].event]++;
	return 0;
}

static void forget_events(void *counts)
{
	memset(counts, 0, FT_EVENT_IDS * sizeof(uint64_t));
}

static void set_recorded(struct manifest *manifest, const uint64_t *counts)
{
	manifest->recorded = (struct event_set){ 0 };
	for (unsigned int id = 0; id < FT_MARKED; id++) {
		const struct event *event = event_by_id(&manifest->events, id);

		manifest->recorded.has[event ? event->id : id] |= counts[id] != 0;
	}
}

static int read_stream(void *streams, size_t index)
{
	static const struct stream_visitor visitor = { note_events, forget_events };
	const struct stream *stream = (struct stream *)streams + index;
	uint64_t counts[FT_EVENT_IDS] = { 0 };
	int err = stream_scan(stream->input, stream->info, VIEW_CLEAN, &visitor, counts);

	if (!stream->input->is_directory)
		set_recorded(&stream->input->manifest, counts);
	return err ?: unknown_ids_keep(stream->input, stream->info, counts);
}

int census_take(const struct runs *runs)
{
	ARRAY_OF(struct stream) unread = { 0 };
	uint64_t bytes = 0;
	int err = 0;

	array_for_each(run, runs) {
		array_for_each(stream, &run->streams) {
			if (err || stream->info->kind == STREAM_SCHED ||
			    (stream->info->counted && stream->input->is_directory &&
			     !manifest_says(&stream->input->manifest, "source", "files")))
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
