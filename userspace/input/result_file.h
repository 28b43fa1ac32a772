/* SPDX-License-Identifier: GPL-2.0-only */
/* The file that an export, a plot or a report goes to. These report their failures. */
#pragma once

#include <stdio.h>

#include "base/output.h"
#include "input/run.h"

struct result_file {
	FILE *stream;
	struct output_file output;
};

/*
 * A @path of "-" is standard output. An existing file is replaced only if it is no input of @runs
 * and is an earlier result of this kind: empty, or with @signature in its first or last 4 KiB.
 */
int result_open(struct result_file *file, const char *path, const char *signature,
		const struct runs *runs);

/* Gives the file its name if @err is 0 and every write went well, and else removes it. */
int result_close(struct result_file *file, int err);

/* In any letter case; @extension has its dot. */
bool has_extension(const char *path, const char *extension);
