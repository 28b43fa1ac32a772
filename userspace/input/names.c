// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "input/names.h"
#include "input/packed.h"
#include "base/units.h"

#define COMBINED "combined-" /* what ft-combine-samples puts before a name */

static void cut_packing(char *path)
{
	char *dot;

	while ((dot = strrchr(basename(path), '.')) && dot != basename(path) &&
	       !fnmatch(".@(gz|xz|zst|bz2|tar|tgz|txz|tbz2|tzst|zip)", dot,
			FNM_EXTMATCH | FNM_CASEFOLD))
		*dot = '\0';
}

struct name_text name_unpacked(const char *path)
{
	struct name_text name;

	snprintf(name.text, sizeof(name.text), "%s", path);
	cut_packing(name.text);
	return name;
}

bool input_real_path(const struct input *input, struct name_text *real)
{
	size_t length = input->packed ? input->packed->path_length : strlen(input->path), used;
	struct name_text outer;

	snprintf(outer.text, sizeof(outer.text), "%.*s", (int)length, input->path);
	if (input->spooled || !realpath(outer.text, real->text))
		return false;
	used = strlen(real->text);
	snprintf(real->text + used, sizeof(real->text) - used, "%s", input->path + length);
	return true;
}

static void tidy_path(char *path, bool is_file)
{
	size_t length = strlen(path);
	char *dot;

	while (length > 1 && path[length - 1] == '/')
		path[--length] = '\0';
	cut_packing(path);
	dot = strrchr(basename(path), '.');
	/* The end of util=0.5 is no extension. */
	if (is_file && dot && dot != basename(path) && isalpha((unsigned char)dot[1]) &&
	    !strpbrk(dot, "=_"))
		*dot = '\0';
}

void input_stem(const struct input *input, struct name_text *stem)
{
	snprintf(stem->text, sizeof(stem->text), "%s", input->path);
	tidy_path(stem->text, !input->is_directory);
}

/* A key can follow "=", since the wrappers write whatever they are given after "trace=". */
static bool starts_field(const char *name, const char *at)
{
	return at == name || at[-1] == '_' || at[-1] == '=' ||
	       (at == name + strlen(COMBINED) && !strncmp(name, COMBINED, strlen(COMBINED)));
}

const char *name_value(const char *path, const char *key)
{
	const char *name = basename(path), *value = NULL;
	size_t length = strlen(key);

	for (const char *at = name; *at; at++)
		if (starts_field(name, at) && !strncmp(at, key, length) && at[length] == '=')
			value = at + length + 1;
	return value;
}

void name_remove_key(char *path, const char *key)
{
	char *value = (char *)name_value(path, key), *start, *end;

	if (!value)
		return;
	start = value - strlen(key) - 1;
	end = value + strcspn(value, "_");
	if (*end)
		end++;
	else if (start > path && start[-1] == '_')
		start--;
	memmove(start, end, strlen(end) + 1);
}

void input_name(const struct input *input, struct name_text *name)
{
	input_stem(input, name);
	if (input->is_directory)
		return;
	name_remove_key(name->text, "cpu");
	name_remove_key(name->text, "msg");
	name_remove_key(name->text, "overhead");
}

static bool path_key(const char *path, bool is_file, const char *key, struct name_text *value)
{
	struct name_text rest;

	snprintf(rest.text, sizeof(rest.text), "%s", path);
	tidy_path(rest.text, is_file);
	for (;;) {
		const char *found = name_value(rest.text, key);
		char *slash = strrchr(rest.text, '/');

		if (found)
			snprintf(value->text, sizeof(value->text), "%.*s", (int)strcspn(found, "_"),
				 found);
		if (found || !slash)
			return found;
		*slash = '\0';
		cut_packing(rest.text);
	}
}

bool input_key(const struct input *input, const struct stream_info *stream, const char *key,
	       struct name_text *value)
{
	const char *noted = json_string_value(json_object_get(input->manifest.about, key));
	bool is_file = !input->is_directory;
	struct name_text whole;

	if ((stream && !is_file && path_key(stream->name, false, key, value)) ||
	    path_key(input->path, is_file, key, value) ||
	    (input_real_path(input, &whole) && path_key(whole.text, is_file, key, value)))
		return true;
	if (noted) {
		snprintf(value->text, sizeof(value->text), "%s", noted);
		return true;
	}
	if (strcmp(key, INPUT_KEY) != 0)
		return false;
	input_name(input, value);
	return true;
}

int compare_key_values(const char *a, const char *b)
{
	bool a_is_number, b_is_number;
	double x, y;

	if (!a || !b)
		return !a - !b;
	a_is_number = !parse_number(a, &x);
	b_is_number = !parse_number(b, &y);
	if (a_is_number != b_is_number)
		return b_is_number - a_is_number;
	if (a_is_number && x != y)
		return x < y ? -1 : 1;
	return strverscmp(a, b);
}
