// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "analyze/samples/samples.h"
#include "analyze/samples/tick_scan.h"
#include "base/common.h"
#include "base/files.h"
#include "base/message.h"
#include "base/progress.h"

#define CHUNK 1024
#define FLOATS (16 * CHUNK)

struct stream_pass {
	const struct sample_source *source;
	const struct sample_visitor *visitor;
	void *context;
	struct pairing *pairing;
	const struct tick_block *block; /* the one being paired, if samples are placed */
};

struct log_pass {
	sample_sink *visit;
	void *context;
};

static int place_samples(void *context, const struct sample *samples, size_t count)
{
	struct stream_pass *pass = context;
	struct sample placed[count];

	for (size_t i = 0; i < count; i++) {
		placed[i] = samples[i];
		if (samples[i].verdict == VERDICT_KEPT)
			placed[i].time = sample_place(pass->source, &samples[i], pass->block);
	}
	return pass->visitor->visit(pass->context, placed, count);
}

static int pair_block(void *context, const struct tick_block *block)
{
	struct stream_pass *pass = context;

	pass->block = block;
	return pairing_feed(pass->pairing, block->records, block->count);
}

static int pair_records(void *context, const void *records, size_t count)
{
	return pairing_feed(((struct stream_pass *)context)->pairing, records, count);
}

static void restart_pass(void *context)
{
	struct stream_pass *pass = context;

	pairing_reset(pass->pairing);
	pass->visitor->restart(pass->context);
}

static int scan_stream(const struct sample_source *source, const struct sample_visitor *visitor,
		       void *context)
{
	const struct manifest *manifest = &source->input->manifest;
	void (*restart)(void *) = visitor->restart ? restart_pass : NULL;
	const struct pairing_settings settings = {
		.all_tasks = source->options->all_tasks,
		.keep_interrupted = source->options->keep_interrupted,
		.ties_in_order = clock_allows_ties(&manifest->clock),
		.max_tasks = PAIRING_ALL_PIDS,
	};
	struct stream_pass pass = { .source = source, .visitor = visitor, .context = context };
	int err;

	pass.pairing = visitor->placed ?
			       pairing_new(&manifest->events, &settings, place_samples, &pass) :
			       pairing_new(&manifest->events, &settings, visitor->visit, context);
	if (!pass.pairing)
		return fail_errno(ENOMEM, "%s", source->input->path);
	if (visitor->placed)
		err = tick_scan(source, &(struct tick_visitor){ pair_block, restart }, &pass);
	else
		err = sample_source_read(source, &(struct stream_visitor){ pair_records, restart },
					 &pass);
	if (!err)
		err = pairing_finish(pass.pairing);
	pairing_free(pass.pairing);
	return err;
}

static uint64_t duration_of(float number)
{
	uint32_t bits;

	if (number < 0x1p31F && (float)(int32_t)number == number)
		return (uint32_t)(int32_t)number;
	memcpy(&bits, &number, sizeof(bits));
	return DURATION_IS_FLOAT | bits;
}

static int take_floats(const struct sample_source *source, const float *numbers, size_t count,
		       uint64_t index, const struct sample_visitor *visitor, void *context)
{
	struct sample samples[CHUNK];

	for (size_t i = 0; i < count; i++, index++) {
		if (!isfinite(numbers[i]) || numbers[i] < 0)
			return fail(EINVAL, "%s: sample %" PRIu64 " is %g, which is no duration",
				    source->input->path, index + 1, numbers[i]);
		samples[i] = (struct sample){ .duration = duration_of(numbers[i]),
					      .first = index,
					      .last = index };
	}
	return visitor->visit(context, samples, count);
}

static int scan_sample_file(const struct sample_source *source,
			    const struct sample_visitor *visitor, void *context)
{
	float numbers[FLOATS];
	ssize_t size = sizeof(numbers);
	int err = 0;

	for (uint64_t index = 0; size == sizeof(numbers) && !err; index += FLOATS) {
		size_t count;

		size = read_fully(source->input->fd, numbers, sizeof(numbers),
				  (off_t)(index * sizeof(float)));
		if (size < 0)
			return fail_errno((int)-size, "%s", source->input->path);
		count = size / sizeof(float);
		for (size_t i = 0; i < count && !err; i += CHUNK)
			err = take_floats(source, numbers + i, MIN(count - i, CHUNK), index + i,
					  visitor, context);
		progress_advance(size);
	}
	return err;
}

static int take_span(void *context, const struct alog_span *span)
{
	const struct log_pass *pass = context;
	struct sample sample = { .time = span->start.time_ns,
				 .first = span->start.line,
				 .last = span->start.line,
				 .event = span->state,
				 .cpu = span->process,
				 .verdict = VERDICT_INCOMPLETE };

	if (!span->start.line)
		return 0;
	if (span->end.line && span->end.time_ns < span->start.time_ns) {
		sample.verdict = VERDICT_BACKWARDS;
	} else if (span->end.line) {
		sample.verdict = VERDICT_KEPT;
		sample.end = span->end.time_ns;
		sample.last = span->end.line;
		sample.duration = sample.end - sample.time;
	}
	return pass->visit(pass->context, &sample, 1);
}

int samples_scan(const struct sample_source *source, const struct sample_visitor *visitor,
		 void *context)
{
	if (source->stream)
		return scan_stream(source, visitor, context);
	if (source->overhead)
		return scan_sample_file(source, visitor, context);
	return alog_scan(&source->input->alog, &(struct alog_visitor){ .span = take_span },
			 &(struct log_pass){ visitor->visit, context });
}
