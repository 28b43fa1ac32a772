// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "analyze/stats/pooling.h"

/* The inputs that agree in every key. */
struct group {
	const struct input *first;
	char values[];
};

static bool has_samples(const struct input *input)
{
	return input->kind != INPUT_TRACE || input->manifest.streams[0].kind != STREAM_SCHED;
}

static bool names_differ(const struct input *a, const struct input *b)
{
	struct name_text first, second;

	input_key(a, NULL, INPUT_KEY, &first);
	input_key(b, NULL, INPUT_KEY, &second);
	return strcmp(first.text, second.text) != 0;
}

static struct group *group_new(const struct summary_options *options, const struct input *input)
{
	char values[MAX_KEYS * sizeof(struct name_text) + 1] = "", *end = values;
	struct group *group;

	for (size_t i = 0; i < options->key_count; i++) {
		struct name_text value = { "" };

		input_key(input, NULL, options->keys[i], &value);
		end = stpcpy(stpcpy(end, value.text), "\n");
	}
	group = malloc(sizeof(*group) + (end - values) + 1);
	if (group) {
		group->first = input;
		memcpy(group->values, values, end - values + 1);
	}
	return group;
}

static int compare_values(const void *left, const void *right)
{
	const struct group *a = left, *b = right;

	return strcmp(a->values, b->values);
}

/* Only a note depends on this, so without memory an input is a group of its own. */
static const struct input *first_in_group(void **groups, const struct summary_options *options,
					  const struct input *input)
{
	struct group *group = group_new(options, input);
	struct group **found = group ? tsearch(group, groups, compare_values) : NULL;
	const struct input *first = found ? (*found)->first : input;

	if (!found || *found != group)
		free(group);
	return first;
}

bool find_pooled_runs(const struct summary_options *options, const struct input *inputs,
		      size_t count, const struct input *pooled[2])
{
	void *groups = NULL;
	bool found = false;

	for (size_t i = 0; i < count && !found; i++) {
		if (!has_samples(&inputs[i]))
			continue;
		pooled[0] = first_in_group(&groups, options, &inputs[i]);
		pooled[1] = &inputs[i];
		found = pooled[0] != pooled[1] && names_differ(pooled[0], pooled[1]);
	}
	tdestroy(groups, free);
	return found;
}

void group_by_input(struct summary_options *options, const struct input *inputs, size_t count)
{
	const struct input *first = NULL;

	for (size_t i = 0; i < count && !options->key_count; i++) {
		if (!has_samples(&inputs[i]))
			continue;
		if (!first)
			first = &inputs[i];
		else if (names_differ(first, &inputs[i]))
			options->keys[options->key_count++] = INPUT_KEY;
	}
}
