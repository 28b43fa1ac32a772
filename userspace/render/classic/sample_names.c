// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>

#include "base/message.h"
#include "render/classic/sample_names.h"

struct name_text name_without(const char *name, const char *suffix)
{
	size_t length = strlen(name), cut = strlen(suffix);
	struct name_text rest;

	if (length >= cut && !strcmp(name + length - cut, suffix))
		length -= cut;
	snprintf(rest.text, sizeof(rest.text), "%.*s", (int)length, name);
	return rest;
}

void name_append(struct name_text *name, const char *text)
{
	size_t length = strlen(name->text);

	snprintf(name->text + length, sizeof(name->text) - length, "%s", text);
}

struct name_text file_key(const struct input *input, const char *key, const char *otherwise)
{
	struct name_text stem, value;
	const char *found;

	input_stem(input, &stem);
	found = name_value(stem.text, key) ?: otherwise;
	snprintf(value.text, sizeof(value.text), "%.*s", (int)strcspn(found, "_"), found);
	return value;
}

int names_refuse_clash(const struct input *inputs, size_t count,
		       struct name_text (*name_of)(const struct input *input))
{
	json_t *paths = json_object();
	int err = 0;

	for (size_t i = 0; i < count && !err; i++) {
		struct name_text name = name_of(&inputs[i]);
		const char *other = json_string_value(json_object_get(paths, name.text));

		if (other)
			err = fail(EEXIST,
				   "%s and %s would give files of the same name; rename one", other,
				   inputs[i].path);
		else if (json_object_set_new_nocheck(paths, name.text,
						     json_string_nocheck(inputs[i].path)))
			err = fail(ENOMEM, "out of memory");
	}
	json_decref(paths);
	return err;
}
