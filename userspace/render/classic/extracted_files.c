// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/common.h"
#include "base/files.h"
#include "base/message.h"
#include "base/output.h"
#include "base/parallel.h"
#include "capture/loss.h"
#include "render/classic/extracted_files.h"
#include "render/classic/extraction.h"
#include "render/classic/sample_names.h"

/* So many traces are read at once, and then logged in order. */
#define BATCH 8

struct trace_job {
	struct extraction extraction;
	struct output_file *outputs[FT_EVENT_IDS];
};

static struct name_text base_of(const struct input *input)
{
	return name_without(name_unpacked(basename(input->path)).text, ".bin");
}

static struct name_text file_name(const struct input *input, const struct event *event)
{
	struct name_text name = base_of(input);
	size_t length = strlen(name.text) + strlen("_overhead=");

	name_append(&name, "_overhead=");
	name_append(&name, event->name);
	for (char *at = name.text + MIN(length, strlen(name.text)); (at = strchr(at, '_'));)
		*at = '-';
	name_append(&name, SAMPLES_EXTENSION);
	return name;
}

static bool is_present(const struct extraction *extraction, const struct event *event)
{
	if (event_is_pair(event))
		return extraction->has_record[event->id] ||
		       extraction->has_record[FT_END(event->id)];
	return event->kind == EVENT_VALUE && extraction->has_record[event->id];
}

static int write_samples(void *context, unsigned int id, const void *bytes, size_t size)
{
	struct trace_job *job = context;
	const struct extraction *extraction = &job->extraction;
	struct output_file *output = job->outputs[id];
	int err;

	if (!output) {
		struct name_text name =
			file_name(extraction->input, &extraction->events->events[id]);

		output = malloc(sizeof(*output));
		if (!output)
			return fail_errno(ENOMEM, "%s", name.text);
		err = output_begin(output, name.text);
		if (err) {
			free(output);
			return err;
		}
		job->outputs[id] = output;
	}
	err = write_fully(output->fd, bytes, size, FILE_POSITION);
	return err ? fail_errno(-err, "%s", output->path) : 0;
}

static int extract_trace(void *context, size_t index)
{
	struct trace_job *job = (struct trace_job *)context + index;
	const struct extraction *extraction = &job->extraction;
	int err = extraction_run(&job->extraction);

	/* An overhead without samples gets an empty file, so that it is counted as none. */
	for (unsigned int id = 0; id < FT_EVENT_IDS && !err; id++)
		if (is_present(extraction, &extraction->events->events[id]))
			err = write_samples(job, id, "", 0);
	for (unsigned int id = 0; id < FT_EVENT_IDS; id++) {
		if (job->outputs[id])
			err = output_finish(job->outputs[id], err);
		free(job->outputs[id]);
	}
	return err;
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(((const struct event *)left)->name, ((const struct event *)right)->name);
}

static void note_shortfalls(const struct extraction *extraction)
{
	const struct input *input = extraction->input;
	struct loss loss = loss_of(&input->manifest);

	for (unsigned int id = 0; id < FT_MARKED; id++)
		if (extraction->has_record[id] && !event_by_id(extraction->events, id))
			note("%s: id %u is no known event, and gives no samples; --event-table adds a fork's",
			     input->path, id);
	loss_note(&loss, input->path, " while recording, so the worst case may be missing");
}

static void log_trace(const struct extraction *extraction, size_t number, size_t total)
{
	const char *path = extraction->input->path;
	struct event present[FT_EVENT_IDS];
	size_t count = 0;

	for (unsigned int id = 0; id < FT_EVENT_IDS; id++)
		if (is_present(extraction, &extraction->events->events[id]))
			present[count++] = extraction->events->events[id];
	qsort(present, count, sizeof(*present), compare_names);
	printf("\n[%zu/%zu] Extracting samples from %s\n%s ->", number, total, path, path);
	for (size_t i = 0; i < count; i++)
		printf(" %s", present[i].name);
	putchar('\n');
	for (size_t i = 0; i < count; i++) {
		printf("%s %s >> %s\n", path, present[i].name,
		       file_name(extraction->input, &present[i]).text);
		fflush(stdout);
		print_extraction_counters(extraction, present[i].id);
	}
	note_shortfalls(extraction);
}

int extract_sample_files(const struct input *inputs, size_t count)
{
	struct trace_job jobs[BATCH];
	int err = names_refuse_clash(inputs, count, base_of);

	for (size_t done = 0; done < count && !err; done += BATCH) {
		size_t batch = MIN(count - done, BATCH);

		for (size_t i = 0; i < batch; i++)
			jobs[i] = (struct trace_job){ .extraction = {
							      .input = &inputs[done + i],
							      .events = &inputs[done + i]
										 .manifest.events,
							      .as_floats = true,
							      .write = write_samples,
							      .context = &jobs[i],
						      } };
		err = parallel_run(batch, extract_trace, jobs);
		for (size_t i = 0; i < batch && !err; i++)
			log_trace(&jobs[i].extraction, done + i + 1, count);
	}
	return err;
}
