// SPDX-License-Identifier: GPL-2.0-only
#include "analyze/schedule/schedule_merge.h"
#include "analyze/samples/timeline.h"

void timeline_start(struct timeline *timeline, const struct input *input,
		    const struct stream_info *stream)
{
	*timeline = (struct timeline){ .clock = &input->manifest.clock,

				       .is_schedule = stream->kind == STREAM_SCHED };
	clock_reader_init(&timeline->reader, timeline->clock, &input->manifest.events);
}

int64_t timeline_next(struct timeline *timeline, const void *records, size_t index, size_t count)
{
	const struct ft_record *overheads = records;
	const struct st_record *schedule = records;
	int64_t time;

	if (!timeline->is_schedule)
		return clock_place(
			timeline->clock,
			clock_reader_next(&timeline->reader, &overheads[index], count - index - 1));
	time = sched_record_time(&schedule[index], &schedule[count]);
	return time > 0 || (!time && schedule[index].type > ST_PARAM) ? time : NO_TIME;
}
