// SPDX-License-Identifier: GPL-2.0-only
/*
 * An overhead record has 16 bits of its pid, and tasks get renamed. So of the schedule's names with
 * those bits, the one from the sample's CPU wins, and then the latest that is not after the sample.
 */
#include <errno.h>
#include <stdlib.h>

#include "analyze/name_keys.h"
#include "analyze/outliers.h"
#include "base/message.h"
#include "capture/reader.h"

struct match {
	struct outlier *outlier;
	uint16_t pid;
	uint64_t distance; /* of the best name so far */
};

struct naming {
	struct match *matches; /* by pid */
	size_t count;
	const struct input *input;
	struct st_record previous;
};

#define AFTER (1ULL << 61)
#define OTHER_CPU (1ULL << 62)

static uint64_t distance_to(const struct outlier *outlier, const struct st_record *witness)
{
	uint64_t time = outlier->sample.time;
	/* An IPI is filed under its receiver, but its pid is the sender's. */
	bool elsewhere =
		witness->cpu != outlier->sample.cpu && outlier->source->stream->kind != STREAM_MSG;

	return (elsewhere ? OTHER_CPU : 0) + (witness->time <= time ?
						      (time - witness->time) % AFTER :
						      AFTER + (witness->time - time) % AFTER);
}

static struct match *first_match(const struct naming *naming, uint16_t pid)
{
	size_t low = 0, high = naming->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (naming->matches[middle].pid < pid)
			low = middle + 1;
		else
			high = middle;
	}
	return &naming->matches[low];
}

/* @witness lends a stock kernel's NAME its time and its whole pid; others have neither. */
static void offer_name(struct naming *naming, const struct st_record *name,
		       const struct st_record *witness)
{
	for (struct match *match = first_match(naming, name->pid);
	     match < naming->matches + naming->count && match->pid == name->pid; match++) {
		uint64_t distance = witness ? distance_to(match->outlier, witness) : UINT64_MAX;

		if (distance > match->distance)
			continue;
		match->distance = distance;
		match->outlier->pid = (int32_t)st_pid(witness ? witness : name);
		memcpy(match->outlier->task, name->name, ST_NAME_SIZE);
	}
}

static int take_names(void *context, const void *block, size_t count)
{
	const struct st_record *records = block;
	struct naming *naming = context;

	for (size_t i = 0; i < count; i++) {
		const struct st_record *before = i ? &records[i - 1] : &naming->previous;

		if (st_names(before, &records[i]))
			offer_name(naming, before, &records[i]);
		else if (records[i].type == ST_NAME)
			offer_name(naming, &records[i], NULL);
	}
	if (count)
		naming->previous = records[count - 1];
	return 0;
}

static int read_names(struct naming *naming, struct input *input)
{
	static const struct stream_visitor visitor = { .visit = take_names };
	int err = 0;

	for (size_t i = 0; i < input->manifest.stream_count && !err; i++) {
		struct stream_info *stream = &input->manifest.streams[i];

		naming->previous.type = 0;
		if (stream->kind == STREAM_SCHED && inputs_share_run(input, naming->input))
			err = stream_scan(input, stream, VIEW_RAW, &visitor, naming);
	}
	return err;
}

static int compare_pids(const void *left, const void *right)
{
	return ((const struct match *)left)->pid - ((const struct match *)right)->pid;
}

int outliers_name_tasks(struct outlier **outliers, size_t count, struct input *inputs,
			size_t input_count)
{
	struct naming naming = { .matches = calloc(count + 1, sizeof(struct match)) };
	int err = 0;

	if (!naming.matches)
		return fail_errno(ENOMEM, "outliers");
	for (size_t i = 0; i < count && !err;) {
		naming.input = outliers[i]->source->input;
		for (naming.count = 0; i < count && outliers[i]->source->input == naming.input; i++)
			if (outliers[i]->pid > 0)
				naming.matches[naming.count++] =
					(struct match){ outliers[i], outliers[i]->pid, UINT64_MAX };
		qsort(naming.matches, naming.count, sizeof(struct match), compare_pids);
		for (size_t j = 0; j < input_count && naming.count && !err; j++)
			err = read_names(&naming, &inputs[j]);
	}
	free(naming.matches);
	return err;
}
