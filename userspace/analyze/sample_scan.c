// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "analyze/samples.h"
#include "base/common.h"
#include "base/files.h"
#include "base/message.h"
#include "base/progress.h"
#include "capture/reader.h"

#define CHUNK 1024
#define FLOATS (16 * CHUNK)

struct stream_pass {
	const struct sample_source *source;
	const struct sample_visitor *visitor;
	void *context;
	struct pairing *pairing;
	/* Placing: records wait here until those that the clock looks ahead to have come. */
	struct clock_reader clock;
	uint64_t base;
	size_t waiting;
	struct ft_record records[CHUNK + CLOCK_LOOKAHEAD];
	int64_t ticks[CHUNK + CLOCK_LOOKAHEAD];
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
		struct sample *sample = &placed[i];

		*sample = samples[i];
		if (sample->verdict == VERDICT_KEPT)
			sample->time =
				clock_place(&pass->source->input->manifest.clock,
					    pass->ticks[sample->last - pass->base] -
						    ticks_between(sample->time, sample->end));
	}
	return pass->visitor->visit(pass->context, placed, count);
}

static int pair_waiting(struct stream_pass *pass, size_t count)
{
	int err;

	for (size_t i = 0; i < count; i++)
		pass->ticks[i] =
			clock_reader_next(&pass->clock, &pass->records[i], pass->waiting - i - 1);
	err = pairing_feed(pass->pairing, pass->records, count);
	pass->base += count;
	pass->waiting -= count;
	memmove(pass->records, pass->records + count, pass->waiting * sizeof(*pass->records));
	return err;
}

static int take_records(void *context, const void *block, size_t count)
{
	struct stream_pass *pass = context;
	const struct ft_record *records = block;
	int err = 0;

	if (!pass->visitor->placed)
		return pairing_feed(pass->pairing, records, count);
	while (count && !err) {
		size_t taken = MIN(count, ARRAY_SIZE(pass->records) - pass->waiting);

		memcpy(pass->records + pass->waiting, records, taken * sizeof(*records));
		pass->waiting += taken;
		records += taken;
		count -= taken;
		if (pass->waiting == ARRAY_SIZE(pass->records))
			err = pair_waiting(pass, CHUNK);
	}
	return err;
}

static void rewind_pass(struct stream_pass *pass)
{
	const struct manifest *manifest = &pass->source->input->manifest;

	clock_reader_init(&pass->clock, &manifest->clock, &manifest->events);
	pass->base = pass->waiting = 0;
}

static void restart_pass(void *context)
{
	struct stream_pass *pass = context;

	pairing_reset(pass->pairing);
	rewind_pass(pass);
	pass->visitor->restart(pass->context);
}

static int scan_stream(const struct sample_source *source, const struct sample_visitor *visitor,
		       void *context)
{
	const struct manifest *manifest = &source->input->manifest;
	const struct stream_visitor reader = { take_records,
					       visitor->restart ? restart_pass : NULL };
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
	rewind_pass(&pass);
	err = source->read_ahead ?
		      stream_scan_ahead(source->input, source->stream, &reader, &pass) :
		      stream_scan(source->input, source->stream, VIEW_CLEAN, &reader, &pass);
	if (!err)
		err = pair_waiting(&pass, pass.waiting);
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
