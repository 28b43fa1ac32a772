// SPDX-License-Identifier: GPL-2.0-only
#include "analyze/stats/summary.h"

static bool names_differ(const struct input *a, const struct input *b)
{
	struct name_text first, second;

	input_key(a, NULL, INPUT_KEY, &first);
	input_key(b, NULL, INPUT_KEY, &second);
	return strcmp(first.text, second.text) != 0;
}

/* Returns the index of the first input with the same keys. @firsts remembers each such input. */
static size_t first_in_group(json_t *firsts, const struct summary_options *options,
			     const struct runs *runs, size_t index)
{
	char values[MAX_KEYS * sizeof(struct name_text) + 1] = "", *end = values;

	for (size_t i = 0; i < options->key_count; i++) {
		struct name_text value = { "" };

		input_key(&runs->inputs[index], NULL, options->keys[i], &value);
		end = stpcpy(stpcpy(end, value.text), "\n");
	}
	if (json_object_get(firsts, values))
		return json_integer_value(json_object_get(firsts, values));
	json_object_set_new_nocheck(firsts, values, json_integer((json_int_t)index));
	return index;
}

bool find_pooled_inputs(const struct summary_options *options, const struct runs *runs,
			const struct input *pooled[2])
{
	json_t *firsts = json_object();
	bool found = false;

	for (size_t i = 0; i < runs->input_count && !found; i++) {
		if (!runs->inputs[i].format->scan_samples)
			continue;
		pooled[0] = &runs->inputs[first_in_group(firsts, options, runs, i)];
		pooled[1] = &runs->inputs[i];
		found = pooled[0] != pooled[1] && names_differ(pooled[0], pooled[1]);
	}
	json_decref(firsts);
	return found;
}

void group_by_input(struct summary_options *options, const struct runs *runs)
{
	const struct input *pooled[2];

	if (!options->key_count && find_pooled_inputs(options, runs, pooled))
		options->keys[options->key_count++] = INPUT_KEY;
}
