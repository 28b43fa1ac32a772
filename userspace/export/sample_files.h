/* SPDX-License-Identifier: GPL-2.0-only */
/* Exports with one file for each stream and overhead: BASE_overhead=NAME.EXTENSION. */
#ifndef PREEN_EXPORT_SAMPLE_FILES_H
#define PREEN_EXPORT_SAMPLE_FILES_H

#include "export/export.h"

#define ENCODED_SAMPLE_SIZE 128

struct sample_encoding {
	const char *extension; /* with its dot */
	/* Writes at most ENCODED_SAMPLE_SIZE bytes, and returns their end. */
	char *(*encode)(char *at, const struct sample *sample);
};

/* Into the directory request->path. Reports its failures. */
int sample_files_write(const struct export_request *request,
		       const struct sample_encoding *encoding);

#endif
