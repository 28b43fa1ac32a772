/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PREEN_EXPORT_PERFETTO_H
#define PREEN_EXPORT_PERFETTO_H

#include <stdio.h>

#include "analyze/samples/samples.h"

/* The name of the first track of every export. */
#define PERFETTO_SIGNATURE "Lost records (preen)"

/* Writes all @inputs as one trace. Reports its failures, but for those of writing to @out. */
int perfetto_export(FILE *out, struct input *inputs, size_t count,
		    const struct sample_options *options);

#endif
