// SPDX-License-Identifier: GPL-2.0-only
#include "export/export.h"

static char *encode(char *at, const struct sample *sample, struct leading_digits *digits)
{
	float ticks = (float)duration_ticks(sample->duration);

	return mempcpy(at, &ticks, sizeof(ticks));
}

static int export_float32(const struct export_request *request)
{
	return sample_files_write(request,
				  &(struct sample_encoding){ ".float32", .encode = encode });
}

EXPORTER(float32, .name = "float32",
	 .summary = "A directory of BASE_overhead=NAME.float32, in cycles (latencies in ns)",
	 .run = export_float32);
