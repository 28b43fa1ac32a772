/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PREEN_EXPORT_ALOG_EXPORT_H
#define PREEN_EXPORT_ALOG_EXPORT_H

#include "export/alog_writer.h"
#include "analyze/samples/samples.h"

/* Writes all @inputs as one log. Reports its failures, but for those of writing to @out. */
int alog_export(FILE *out, struct input *inputs, size_t count,
		const struct sample_options *options);

#endif
