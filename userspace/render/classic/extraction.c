// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/message.h"
#include "clean/relay.h"
#include "input/formats/trace.h"
#include "input/reader.h"
#include "render/classic/extraction.h"
#include "render/classic/lines.h"
#include "render/sample_line.h"

/*
 * The pairing gives samples as they end, and they are written as they start. So where pairs can
 * overlap, each waits until this many more have ended.
 */
#define WAITING_SAMPLES ((size_t)1024)

struct waiting_sample {
	uint64_t first;
	uint64_t time, end, duration;
};

/* One event's samples on their way out. */
struct outlet {
	bool may_overlap;
	struct leading_digits digits;
	size_t count;
	struct waiting_sample waiting[2 * WAITING_SAMPLES];
	struct lines lines;
};

struct pass {
	struct extraction *extraction;
	struct record_file file;
	struct pairing *pairing;
	const struct ft_record *block; /* being paired */
	uint64_t first; /* the index of the block in the stream */
	struct outlet *outlets[FT_EVENT_IDS];
};

struct cpu_count {
	unsigned int cpu;
	uint64_t records;
};

static int count_on_cpu(void *context, const void *records, size_t count)
{
	struct cpu_count *found = context;
	uint64_t sum = 0;

	for (const struct ft_record *record = records; count--; record++)
		sum += record->cpu == found->cpu;
	found->records += sum;
	return 0;
}

/* Counts the records of the sample's CPU between its START and its END. */
static int count_inside(const struct pass *pass, const struct sample *sample, uint64_t *records)
{
	struct cpu_count found = { .cpu = sample->cpu };
	uint64_t from = sample->first + 1;
	int err;

	if (from >= pass->first)
		err = count_on_cpu(&found, pass->block + (from - pass->first), sample->last - from);
	else
		err = record_file_scan_range(&pass->file, from, sample->last,
					     &(struct stream_visitor){ .visit = count_on_cpu },
					     &found);
	*records = found.records;
	return err;
}

static int flush(const struct pass *pass, unsigned int event)
{
	struct lines *lines = &pass->outlets[event]->lines;
	size_t size = lines->used;

	lines->used = 0;
	return size ? pass->extraction->write(pass->extraction->context, event, lines->text, size) :
		      0;
}

static inline __attribute__((always_inline)) int
write_sample(const struct pass *pass, unsigned int event, const struct waiting_sample *sample)
{
	struct outlet *outlet = pass->outlets[event];
	float duration = (float)(int64_t)sample->duration;
	char *start = line_begin(&outlet->lines);
	size_t used = outlet->lines.used;

	if (pass->extraction->as_floats) {
		memcpy(start, &duration, sizeof(duration));
		used += sizeof(duration);
	} else {
		char *end = sample_line_begin(start, &outlet->digits, sample->time, sample->end);

		used += put_text(decimal_put(end, sample->duration), "\n") - start;
	}
	outlet->lines.used = used;
	return used < LINES_SIZE ? 0 : flush(pass, event);
}

static int write_earliest(const struct pass *pass, unsigned int event, size_t count)
{
	struct outlet *outlet = pass->outlets[event];
	int err = 0;

	for (size_t i = 0; i < count && !err; i++)
		err = write_sample(pass, event, &outlet->waiting[i]);
	outlet->count -= count;
	memmove(outlet->waiting, outlet->waiting + count, outlet->count * sizeof(*outlet->waiting));
	return err;
}

static int queue_sample(const struct pass *pass, const struct sample *sample)
{
	struct outlet *outlet = pass->outlets[sample->event];
	struct waiting_sample *place = &outlet->waiting[outlet->count++];

	for (; place > outlet->waiting && place[-1].first > sample->first; place--)
		*place = place[-1];
	*place = (struct waiting_sample){ sample->first, sample->time, sample->end,
					  sample->duration };
	if (outlet->count < ARRAY_SIZE(outlet->waiting))
		return 0;
	return write_earliest(pass, sample->event, WAITING_SAMPLES);
}

static inline __attribute__((always_inline)) int keep_sample(const struct pass *pass,
							     const struct sample *sample)
{
	pass->extraction->counters[sample->event].complete++;
	if (pass->outlets[sample->event]->may_overlap)
		return queue_sample(pass, sample);
	return write_sample(pass, sample->event,
			    &(struct waiting_sample){ sample->first, sample->time, sample->end,
						      sample->duration });
}

static bool is_matched(const struct sample *sample)
{
	return sample->verdict == VERDICT_KEPT || sample->verdict == VERDICT_NOT_RT ||
	       sample->verdict == VERDICT_INTERRUPTED;
}

static __attribute__((noinline)) int take_sample(const struct pass *pass,
						 const struct sample *sample)
{
	struct extraction *extraction = pass->extraction;
	struct extraction_counters *counters = &extraction->counters[sample->event];
	bool interrupted = sample->verdict == VERDICT_INTERRUPTED;
	uint64_t inside = 0;

	if (extraction->avoided_cpus[sample->cpu]) {
		counters->avoided++;
		return 0;
	}
	if (is_matched(sample) && sample->last - sample->first > 1 &&
	    extraction->events->events[sample->event].kind == EVENT_CPU_PAIR) {
		int err = count_inside(pass, sample, &inside);

		if (err)
			return err;
	}
	if (!is_matched(sample) || (inside && extraction->drop_interleaved)) {
		counters->incomplete++;
		return 0;
	}
	/* Here an interrupt outranks the task's type, and is counted even if its sample is kept. */
	if (sample->last != sample->first)
		interrupted |= ft_irq_flag(&pass->block[sample->last - pass->first]);
	counters->interleaved += sample->verdict == VERDICT_INTERRUPTED ? 0 : inside;
	counters->interrupted += interrupted;
	if (sample->verdict != VERDICT_KEPT) {
		counters->not_rt += !interrupted || extraction->keep_interrupted;
		return 0;
	}
	return keep_sample(pass, sample);
}

/* Most samples are kept, and leave nothing to count or to look up. */
static int take_samples(void *context, const struct sample *sample, size_t count)
{
	const struct pass *pass = context;
	const struct extraction *extraction = pass->extraction;
	int err = 0;

	for (; count-- && !err; sample++) {
		bool is_plain =
			sample->verdict == VERDICT_KEPT && sample->last - sample->first <= 1 &&
			!extraction->keep_interrupted && !extraction->avoided_cpus[sample->cpu];

		err = is_plain ? keep_sample(pass, sample) : take_sample(pass, sample);
	}
	return err;
}

/* Pairs of one CPU cannot overlap, unless they are matched by pid. The first block has to tell. */
static void foresee_overlaps(struct pass *pass, size_t count)
{
	struct cpu_count found = { .cpu = pass->block->cpu };

	count_on_cpu(&found, pass->block, count);
	for (unsigned int id = 0; id < FT_EVENT_IDS; id++) {
		const struct event *event = &pass->extraction->events->events[id];

		if (event_is_pair(event))
			pass->outlets[id]->may_overlap =
				event->kind != EVENT_CPU_PAIR || found.records < count;
	}
}

static bool has_every_event(const struct extraction *extraction)
{
	for (unsigned int id = 0; id < FT_MARKED; id++) {
		const struct event *event = &extraction->events->events[id];

		if (event->kind != EVENT_UNUSED &&
		    !extraction->has_record[id + event_is_pair(event)])
			return false;
	}
	return true;
}

static int take_block(void *context, const void *records, size_t count)
{
	struct pass *pass = context;
	bool *has_record = pass->extraction->has_record;
	int err;

	if (!count)
		return 0;
	pass->block = records;
	if (!pass->first)
		foresee_overlaps(pass, count);
	err = trace_feed_pairing(pass->pairing, pass->file.parts, pass->first, records, count);
	pass->first += count;
	if (has_every_event(pass->extraction))
		return err;
#pragma GCC unroll 8
	for (size_t i = 0; i < count; i++)
		has_record[((const struct ft_record *)records)[i].event] = true;
	return err;
}

static int prepare(struct pass *pass)
{
	const struct extraction *extraction = pass->extraction;
	const struct pairing_settings settings = {
		.keep_interrupted = extraction->keep_interrupted,
		.ties_in_order = clock_allows_ties(&extraction->input->manifest.clock),
		.ignores_other_ids = true,
		.max_skipped = extraction->max_skipped,
		.max_tasks = PAIRING_ALL_PIDS,
	};

	for (unsigned int id = 0; id < FT_EVENT_IDS; id++) {
		if (extraction->events->events[id].kind == EVENT_UNUSED)
			continue;
		pass->outlets[id] = malloc(sizeof(struct outlet));
		if (!pass->outlets[id])
			return fail_errno(ENOMEM, "%s", pass->file.path);
		/* Most events never come, so their buffers are left untouched. */
		memset(pass->outlets[id], 0, offsetof(struct outlet, waiting));
		pass->outlets[id]->lines.used = 0;
	}
	pass->pairing = pairing_new(extraction->events, &settings, take_samples, pass);
	return pass->pairing ? 0 : fail_errno(ENOMEM, "%s", pass->file.path);
}

static int scan_file(void *file, const struct stream_visitor *visitor, void *context)
{
	return record_file_scan(file, visitor, context);
}

static int scan(struct pass *pass)
{
	static const struct stream_visitor visitor = { .visit = take_block };

	if (pass->extraction->has_spare_core &&
	    record_file_count(&pass->file) >= RELAY_WORTH_RECORDS)
		return relay_scan(scan_file, &pass->file, sizeof(struct ft_record), &visitor, pass);
	return scan_file(&pass->file, &visitor, pass);
}

int extraction_run(struct extraction *extraction)
{
	struct pass pass = { .extraction = extraction };
	int err =
		stream_open_raw(&pass.file, extraction->input, extraction->input->manifest.streams);

	if (err)
		return err;
	err = prepare(&pass);
	if (!err)
		err = scan(&pass) ?: pairing_finish(pass.pairing);
	for (unsigned int id = 0; id < FT_EVENT_IDS; id++) {
		if (!err && pass.outlets[id])
			err = write_earliest(&pass, id, pass.outlets[id]->count) ?:
										   flush(&pass, id);
		free(pass.outlets[id]);
	}
	pairing_free(pass.pairing);
	close(pass.file.fd);
	return err;
}

void print_extraction_counters(const struct extraction *extraction, unsigned int event)
{
	const struct extraction_counters *counters = &extraction->counters[event];

	fprintf(stderr,
		"Total       : %10" PRIu64 "\n"
		"Skipped     :          0\n"
		"Avoided     : %10" PRIu64 "\n"
		"Complete    : %10" PRIu64 "\n"
		"Incomplete  : %10" PRIu64 "\n"
		"Non RT      : %10" PRIu64 "\n"
		"Interleaved : %10" PRIu64 "\n"
		"Interrupted : %10" PRIu64 "\n",
		extraction->input->manifest.streams->counters.records, counters->avoided,
		counters->complete, counters->incomplete, counters->not_rt, counters->interleaved,
		counters->interrupted);
}
