// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>
#include <errno.h>
#include <stdlib.h>

#include "base/message.h"
#include "input/names.h"
#include "input/run.h"

struct named {
	char *real_path; /* first, so that a string can be looked up */
	const struct input *input;
};

static int compare_paths(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static const struct input *find(void *const *tree, const char *path, size_t length,
				const char *ending)
{
	char wanted[PATH_MAX + sizeof(".raw")], *key = wanted;
	struct named **found;

	snprintf(wanted, sizeof(wanted), "%.*s%s", (int)length, path, ending);
	found = tfind(&key, tree, compare_paths);
	return found ? (*found)->input : NULL;
}

/* The input, if any, that has the records of @named too: itself, its capture or its raw file. */
static const struct input *find_holder(void *const *tree, const struct named *named)
{
	const struct input *input = named->input;
	const char *path = named->real_path, *dot = strrchr(path, '.');
	const struct input *other = find(tree, path, strlen(path), "");

	if (other && other != input)
		return other;
	if (!input->format->is_one_stream)
		return NULL;
	other = input->has_manifest ? find(tree, path, strrchr(path, '/') - path, "") : NULL;
	if (other || !dot || !input->manifest.streams->cleaned)
		return other;
	other = find(tree, path, dot - path, ".raw")	     ?:
			find(tree, path, dot - path, ".bin") ?:
							       find(tree, path, dot - path, "");
	return other && other->format->is_one_stream ? other : NULL;
}

static void keep(void *named)
{
}

int inputs_refuse_repeats(const struct input *inputs, size_t count)
{
	struct named *all = calloc(count, sizeof(*all));
	void *tree = NULL;
	int err = 0;

	if (!all)
		return fail_errno(ENOMEM, "comparing the inputs");
	for (size_t i = 0; i < count && !err; i++) {
		struct name_text real;

		all[i].input = &inputs[i];
		all[i].real_path = input_real_path(&inputs[i], &real) ? strdup(real.text) : NULL;
		if (all[i].real_path && !tsearch(&all[i], &tree, compare_paths))
			err = fail_errno(ENOMEM, "comparing the inputs");
	}
	for (size_t i = 0; i < count && !err; i++) {
		const struct input *other = all[i].real_path ? find_holder(&tree, &all[i]) : NULL;

		if (other)
			err = fail(
				EINVAL,
				"%s: its records are in %s too, and would count twice; name one of them",
				inputs[i].path, other->path);
	}
	tdestroy(tree, keep);
	for (size_t i = 0; i < count; i++)
		free(all[i].real_path);
	free(all);
	return err;
}
