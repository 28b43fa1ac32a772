/* SPDX-License-Identifier: GPL-2.0-only */
/* The names of feather-trace-tools' sample files. A name that outgrows PATH_MAX is cut there. */
#pragma once

#include "input/names.h"

#define SAMPLES_EXTENSION ".float32"
#define SHUFFLED_EXTENSION ".sf32"

/* @name, without @suffix if it ends in that. */
struct name_text name_without(const char *name, const char *suffix);
void name_append(struct name_text *name, const char *text);

/* The value of @key in the file's own name, or else @otherwise. */
struct name_text file_key(const struct input *input, const char *key, const char *otherwise);

/*
 * Reports two inputs for which @name_of gives the same, as one's output would replace the other's.
 */
int names_refuse_clash(const struct input *inputs, size_t count,
		       struct name_text (*name_of)(const struct input *input));
