// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "base/message.h"
#include "input/format.h"

extern const struct input_format overheads_format, sched_format, float32_format, alog_format,
	trace_dat_format;

const struct input_format *const input_formats[] = {
	&overheads_format, &sched_format, &float32_format, &alog_format, &trace_dat_format, NULL,
};

uint64_t input_count_records(const char *path, uint64_t size, size_t record_size)
{
	if (size % record_size)
		note("%s: the last record is partial (%" PRIu64 " of %zu bytes)", path,
		     size % record_size, record_size);
	return size / record_size;
}

struct sample_kind sample_kind_of_event(const struct manifest *manifest, const struct event *event)
{
	return (struct sample_kind){ .name = event->name,
				     .hz = duration_hz(event, &manifest->clock),
				     .order = event->id,
				     .is_value = event->kind == EVENT_VALUE };
}
