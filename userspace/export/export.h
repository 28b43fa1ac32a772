/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An export is one file here that ends with EXPORTER(). Linking it in is what makes
 * `preen export --to NAME` know it.
 */
#pragma once

#include <stdio.h>

#include "analyze/samples/samples.h"
#include "render/sample_line.h"

struct export_request {
	struct runs runs;
	const char *path; /* -o; see input/result_file.h */
	struct sample_options samples;
};

/* It has either write() or run(). Both report their failures, but for those of writing to @out. */
struct exporter {
	const char *name;
	const char *summary; /* its line in `preen export --help` */
	/* For an export that is one file. The signature is as for result_open(). */
	int (*write)(FILE *out, const struct export_request *request);
	const char *signature;
	/* For one that makes its own files. */
	int (*run)(const struct export_request *request);
};

#define ENCODED_SAMPLE_SIZE 128

struct sample_encoding {
	const char *extension; /* with its dot */
	bool leaves_cache; /* the files are large, and whoever reads them is slower than a disk */
	/*
	 * Writes at most ENCODED_SAMPLE_SIZE bytes, and returns their end. Each file has @digits.
	 */
	char *(*encode)(char *at, const struct sample *sample, struct leading_digits *digits);
};

/*
 * Serves exports with a file for each stream and overhead, called BASE_overhead=NAME.EXTENSION, in
 * the directory request->path. Reports its failures.
 */
int sample_files_write(const struct export_request *request,
		       const struct sample_encoding *encoding);

#define EXPORTER(id, ...)                                       \
	const struct exporter id##_exporter = { __VA_ARGS__ };  \
	static const struct exporter *const id##_exporter_entry \
		__attribute__((used, section("preen_exporters"))) = &id##_exporter
