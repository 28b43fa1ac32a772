// SPDX-License-Identifier: GPL-2.0-only
/* Any bytes as the sched_trace streams of one run: the merge, the builder and both exports. */
#include <assert.h>
#include <stdlib.h>
#include <unistd.h>

#include "analyze/explain/explain.h"
#include "analyze/schedule/merge.h"
#include "analyze/schedule/window.h"
#include "export/export.h"
#include "support/memory_file.h"

#define STREAMS 3

extern const struct input_format sched_format;
extern const struct exporter alog_exporter, perfetto_exporter;

struct check {
	struct schedule schedule;
	uint64_t merged;
	int64_t time;
	int64_t free_from[FT_MAX_CPUS];
};

static int check_record(void *context, const struct st_record *record, uint32_t pid, int64_t time)
{
	struct check *check = context;

	assert(time >= check->time);
	check->time = time;
	check->merged += record->type > ST_PARAM;
	return 0;
}

static int check_slice(void *context, const struct slice *slice, const struct slice *next)
{
	int64_t *free_from = &((struct check *)context)->free_from[slice->cpu];

	assert(slice->start >= *free_from && slice->duration >= SCHEDULE_UNKNOWN);
	assert((slice->duration < 0) == (slice->end_state == ST_STATE_END));
	*free_from = slice->duration < 0 ? INT64_MAX : slice->start + slice->duration;
	assert(!next || next->start >= *free_from);
	return 0;
}

static int check_job(void *context, const struct job *job)
{
	assert(job->migrations <= job->preemptions);
	assert(!job_completed(job) || job_response(job) >= 0);
	return 0;
}

static uint64_t count_timed(const uint8_t *data, size_t records, unsigned int first_type,
			    unsigned int last_type)
{
	uint64_t count = 0;

	for (size_t i = 0; i < records; i++) {
		struct st_record record;

		memcpy(&record, data + i * sizeof(record), sizeof(record));
		count += record.type >= first_type && record.type <= last_type &&
			 record.time < SCHED_TIME_LIMIT;
	}
	return count;
}

/* Each job's segments fill its time exactly, and so do its parts. */
static void check_explanations(const struct run *run)
{
	struct explain_request request = { EXPLAIN_WORST, UINT32_MAX, .looks_further = true,
					   .keeps_segments = true };
	struct explanations result;

	if (explain_run(&result, run, &request))
		abort();
	array_for_each(job, &result.jobs) {
		int64_t time = job->job.release, sum = 0;

		array_for_each(segment, &job->account.segments) {
			assert(segment->start == time && segment->end > time);
			time = segment->end;
		}
		array_for_each(part, &job->account.parts)
			sum += part->time;
		assert(time ==
		       (job_completed(&job->job) ? job->job.completion : result.schedule.end));
		assert(sum == time - job->job.release);
	}
	explanations_free(&result);
}

/* After stray bytes, the records are other than those that count_timed() sees. */
static bool has_stray_bytes(const struct run *run)
{
	array_for_each(stream, &run->streams)
		if (parts_stray_bytes(&stream->info->parts, sizeof(struct st_record)))
			return true;
	return false;
}

/* Every record with a time comes out once and in order, and every RELEASE gives one job. */
static void check_run(const struct export_request *request, const uint8_t *data, size_t records)
{
	static const struct schedule_visitor visitor = { .slice = check_slice, .job = check_job };
	const struct run *run = request->runs.items;
	struct check check = { 0 };
	struct schedule_window window;
	uint64_t invalid = 0;
	FILE *nowhere;
	int err;

	if (schedule_merge(run, check_record, &check, &invalid))
		return;
	assert(has_stray_bytes(run) ||
	       check.merged == count_timed(data, records, ST_RELEASE, ST_TYPE_END - 1));
	nowhere = fopen("/dev/null", "we");
	err = schedule_scan(&check.schedule, run, &visitor, &check) ?:
		      perfetto_exporter.write(nowhere, request)	    ?:
		      alog_exporter.write(nowhere, request)	    ?:
		      schedule_window_read(&window, run, &(struct window_request){ 0 });
	assert(!err);
	/* A stock kernel's jobs have no RELEASE. */
	assert(has_stray_bytes(run) || check.schedule.stock ||
	       count_timed(data, records, ST_WAKING, ST_TYPE_END - 1) ||
	       check.schedule.completed_jobs + check.schedule.stuck_jobs +
			       check.schedule.unfinished_jobs ==
		       count_timed(data, records, ST_RELEASE, ST_RELEASE));
	check_explanations(run);
	schedule_window_free(&window);
	schedule_free(&check.schedule);
	fclose(nowhere);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const size_t records = size / sizeof(struct st_record) / STREAMS;
	const size_t each = records * sizeof(struct st_record);
	struct memory_file files[STREAMS];
	char *paths[STREAMS];
	const struct input_args args = {
		{ .forced.format = &sched_format, .forced_byte_order = true }, paths, STREAMS, true
	};
	struct export_request request = { 0 };

	for (size_t i = 0; i < STREAMS; i++) {
		files[i] = memory_file_of(data + i * each, each);
		paths[i] = files[i].path;
	}
	/* Bytes that begin like a packed file are refused. */
	if (!runs_open(&request.runs, &args) && request.runs.input_count == STREAMS) {
		assert(request.runs.count == 1);
		check_run(&request, data, records * STREAMS);
	}
	runs_close(&request.runs);
	for (size_t i = 0; i < STREAMS; i++)
		close(files[i].fd);
	return 0;
}
