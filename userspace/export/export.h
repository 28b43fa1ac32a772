/* SPDX-License-Identifier: GPL-2.0-only */
/* An export is one file: linking it in is what makes `preen export --to NAME` know it. */
#ifndef PREEN_EXPORT_EXPORT_H
#define PREEN_EXPORT_EXPORT_H

#include <stdio.h>

#include "analyze/samples/samples.h"

struct export_request {
	struct input *inputs;
	size_t count;
	const char *path; /* -o; see result_file.h */
	struct sample_options samples;
};

struct exporter {
	const char *name;
	const char *summary; /* its line in `preen export --help` */
	int (*run)(const struct export_request *request); /* reports its failures */
};

typedef int export_writer(FILE *out, struct input *inputs, size_t count,
			  const struct sample_options *options);

/* For an export that is one file. The @signature is as for result_open(). */
int export_to_file(const struct export_request *request, const char *signature,
		   export_writer *writer);

#define EXPORTER(id, ...)                                             \
	static const struct exporter id##_exporter = { __VA_ARGS__ }; \
	static const struct exporter *const id##_exporter_entry       \
		__attribute__((used, section("preen_exporters"))) = &id##_exporter

#endif
