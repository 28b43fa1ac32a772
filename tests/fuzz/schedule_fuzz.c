// SPDX-License-Identifier: GPL-2.0-only
/* Any bytes as the sched_trace streams of one run: the merge, the model and both exports. */
#include <assert.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "export/alog_export.h"
#include "export/perfetto.h"
#include "analyze/schedule/schedule.h"
#include "analyze/schedule/schedule_merge.h"
#include "base/common.h"
#include "base/files.h"

#define STREAMS 3

static void open_stream(struct input *input, const uint8_t *data, size_t records)
{
	const struct input_options options = { .forced.format = DATA_SCHED,
					       .forced_byte_order = true };
	static char paths[STREAMS][32];
	static size_t turn;
	char *path = paths[turn++ % STREAMS];
	int fd = memfd_create("stream", 0);

	snprintf(path, sizeof(paths[0]), "/proc/self/fd/%d", fd);
	if (write_fully(fd, data, records * sizeof(struct st_record), 0) ||
	    input_open(input, path, &options))
		abort();
	close(fd);
}

/* Every valid record comes out once, and in order. */
static void check_merge(struct input *inputs, size_t records)
{
	struct merged_record batch[5];
	struct schedule_merge merge;
	size_t count, merged = 0;
	int64_t time = 0;

	if (!schedule_merge_open(&merge, inputs, STREAMS, NULL)) {
		for (; (count = schedule_merge_next(&merge, batch, 5)); merged += count) {
			for (size_t i = 0; i < count; i++) {
				assert(merged_time(&batch[i]) >= time);
				time = merged_time(&batch[i]);
			}
		}
		assert(merged + merge.invalid_records == records);
	}
	schedule_merge_close(&merge);
}

static void check_schedule(const struct schedule *schedule)
{
	int64_t free_from[FT_MAX_CPUS] = { 0 };

	array_for_each(slice, &schedule->slices) {
		assert(slice->start >= free_from[slice->cpu] &&
		       slice->duration >= SCHEDULE_UNKNOWN);
		assert((slice->duration < 0) == (slice->end_state == ST_STATE_END));
		free_from[slice->cpu] =
			slice->duration < 0 ? INT64_MAX : slice->start + slice->duration;
	}
	array_for_each(job, &schedule->jobs) {
		assert(job->migrations <= job->preemptions);
		assert(job_completed(job) ? job_response(job) >= MAX(job->exec_time, 0) :
					    job->exec_time == SCHEDULE_UNKNOWN);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const size_t each = size / sizeof(struct st_record) / STREAMS;
	const struct sample_options options = { 0 };
	struct input *inputs = calloc(STREAMS, sizeof(*inputs));
	FILE *nowhere = fopen("/dev/null", "we");
	struct schedule schedule;

	for (size_t i = 0; i < STREAMS; i++)
		open_stream(&inputs[i], data + i * each * sizeof(struct st_record), each);
	check_merge(inputs, each * STREAMS);
	if (!schedule_read(&schedule, inputs, STREAMS, SCHEDULE_SLICES | SCHEDULE_JOBS)) {
		check_schedule(&schedule);
		if (perfetto_export(nowhere, inputs, STREAMS, &options) ||
		    alog_export(nowhere, inputs, STREAMS, &options))
			abort();
	}
	schedule_free(&schedule);
	for (size_t i = 0; i < STREAMS; i++)
		input_close(&inputs[i]);
	free(inputs);
	fclose(nowhere);
	return 0;
}
