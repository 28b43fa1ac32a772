/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the samples of some runs come from, which of them the user wants, and what they lack. */
#pragma once

#include <string.h>

#include "analyze/samples/job_samples.h"
#include "input/names.h"
#include "input/run.h"

/* Run by run. */
struct sample_sources {
	struct sample_source *items;
	size_t count;
};

/* Reports its failures; close the sources either way. The options must outlive them. */
int sample_sources_open(struct sample_sources *all, const struct runs *runs,
			const struct sample_options *options);
void sample_sources_close(struct sample_sources *all);

/* For people: the file, or the capture and the stream. */
struct name_text sample_source_name(const struct sample_source *source);

static inline const struct input_format *source_format(const struct sample_source *source)
{
	return source->of_jobs ? &job_sample_format : source->input->format;
}

static inline size_t sample_kind_count(const struct sample_source *source)
{
	return source_format(source)->kind_count(source->input);
}

/* What a sample's event stands for. */
struct sample_kind sample_kind(const struct sample_source *source, unsigned int event);

static inline bool source_has_times(const struct sample_source *source)
{
	return !source->input->format->is_timeless;
}

/* For a source without times, only its name can tell the CPU. */
static inline bool source_cpu_in_name(const struct sample_source *source, struct name_text *cpu)
{
	return input_key(source->input, NULL, "cpu", cpu) ||
	       input_key(source->input, NULL, "msg", cpu);
}

/* As much of the pid as the sample has. */
static inline uint32_t sample_pid(const struct sample_source *source, const struct sample *sample)
{
	return source->of_jobs ? sample->job.pid : sample->pid;
}

/* Those of the chosen tasks and CPUs, in bounded memory, from any thread. Reports its failures. */
int samples_scan(const struct sample_source *source, const struct sample_visitor *visitor,
		 void *context);

/*
 * For a task that enter_task() was given: "servo", "servo[12]" if the name repeats, or the pid.
 * False for samples of no task.
 */
bool source_task_label(const struct sample_source *source, uint32_t task, struct name_text *label);

/* Says which inputs may lack their worst case, or have no rate. It follows the scans. */
void sample_sources_warn(const struct sample_sources *all);

/* Completes "left out because". */
const char *verdict_meaning(enum verdict verdict);

/* Says why there is no sample, if that is so. The @verdicts are those of the wanted kinds. */
void note_no_samples(const struct sample_sources *all, const uint64_t verdicts[VERDICTS]);

static inline double duration_ticks(uint64_t duration)
{
	uint32_t bits = (uint32_t)duration;
	float ticks;

	memcpy(&ticks, &bits, sizeof(ticks));
	return duration & DURATION_IS_FLOAT ? (double)ticks : (double)duration;
}

/* As tables give it: in microseconds, or in cycles if @hz is 0. */
static inline double ticks_in_unit(double ticks, double hz)
{
	return hz > 0 ? ticks / (hz / 1e6) : ticks;
}

static inline const char *unit_name(double hz)
{
	return hz > 0 ? "us" : "cycles";
}
