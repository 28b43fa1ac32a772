/* SPDX-License-Identifier: GPL-2.0-only */
/* An export is one file: linking it in is what makes `preen export --to NAME` know it. */
#ifndef PREEN_CLI_EXPORT_H
#define PREEN_CLI_EXPORT_H

#include "analyze/samples.h"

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

#define EXPORTER(id, ...)                                             \
	static const struct exporter id##_exporter = { __VA_ARGS__ }; \
	static const struct exporter *const id##_exporter_entry       \
		__attribute__((used, section("preen_exporters"))) = &id##_exporter

#endif
