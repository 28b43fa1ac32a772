/* SPDX-License-Identifier: GPL-2.0-only */
/* The parameters that users write into names: scheduler=GSN-EDF_n=40_cpu=3.bin. */
#pragma once

#include "input/input.h"

/* The key whose value is input_name(). */
#define INPUT_KEY "input"

struct name_text {
	char text[PATH_MAX];
};

/* The path without the endings that packing adds, such as .gz or .tar.xz. */
struct name_text name_unpacked(const char *path);

/* As realpath(), also for what lies in an archive. False for a pipe. */
bool input_real_path(const struct input *input, struct name_text *real);

/* The path without slashes at its end, and for a file without its extension. */
void input_stem(const struct input *input, struct name_text *stem);

/* The same, without the keys that tell the files of one run apart. */
void input_name(const struct input *input, struct name_text *name);

/* Where the value of @key starts in the last part of @path; NULL if the key is not there. */
const char *name_value(const char *path, const char *key);

void name_remove_key(char *path, const char *key);

/*
 * The value of @key in the name of @stream, which may be NULL, else in the input's path from the
 * inside out, else in its manifest.
 */
bool input_key(const struct input *input, const struct stream_info *stream, const char *key,
	       struct name_text *value);

/* Numbers by their value, then text with the numbers in it in order. NULL comes last. */
int compare_key_values(const char *a, const char *b);
