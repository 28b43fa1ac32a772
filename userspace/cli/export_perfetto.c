// SPDX-License-Identifier: GPL-2.0-only
#include "analyze/perfetto.h"
#include "cli/export.h"
#include "cli/result_file.h"

static int run(const struct export_request *request)
{
	struct result_file file;
	int err = result_open(&file, request->path, PERFETTO_SIGNATURE, request->inputs,
			      request->count);

	if (err)
		return err;
	return result_close(&file, perfetto_export(file.stream, request->inputs, request->count,
						   &request->samples));
}

EXPORTER(perfetto, .name = "perfetto", .summary = "one timeline for Perfetto's trace viewer",
	 .run = run);
