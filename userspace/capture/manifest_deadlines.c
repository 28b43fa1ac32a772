// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "base/common.h"
#include "base/message.h"
#include "capture/manifest_deadlines.h"

#define KEY "deadlines"

int manifest_store_deadlines(struct manifest *manifest, const struct task_choice *choice)
{
	int failed =
		choice->deadline_count && json_object_set_new(manifest->about, KEY, json_array());

	for (size_t i = 0; i < choice->deadline_count && !failed; i++)
		failed = json_array_append_new(json_object_get(manifest->about, KEY),
					       json_pack("{s:o, s:I}", "task",
							 json_text(choice->deadlines[i].task), "ns",
							 (json_int_t)choice->deadlines[i].ns));
	return failed ? fail(ENOMEM, "out of memory") : 0;
}

int manifest_add_deadlines(const struct manifest *manifest, const char *path,
			   struct task_choice *choice)
{
	const json_t *list = json_object_get(manifest->about, KEY);
	size_t count = json_array_size(list);

	if (choice->deadline_count + count > ARRAY_SIZE(choice->deadlines))
		return fail(E2BIG, "%s: its manifest has more than %d deadlines", path,
			    MAX_NAMED_TASKS);
	memmove(choice->deadlines + count, choice->deadlines,
		choice->deadline_count * sizeof(*choice->deadlines));
	choice->deadline_count += count;
	for (size_t i = 0; i < count; i++) {
		json_int_t ns = 0;

		if (json_unpack(json_array_get(list, i), "{s:s, s:I}", "task",
				&choice->deadlines[i].task, "ns", &ns) ||
		    ns <= 0)
			return fail(
				EINVAL,
				"%s: each of its manifest's deadlines needs a task, and ns above 0",
				path);
		choice->deadlines[i].ns = ns;
		choice->deadlines[i].is_stored = true;
	}
	return 0;
}
