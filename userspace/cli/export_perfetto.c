// SPDX-License-Identifier: GPL-2.0-only
#include "analyze/perfetto.h"
#include "base/progress.h"
#include "capture/reader.h"
#include "cli/export.h"
#include "cli/result_file.h"

static int run(const struct export_request *request)
{
	struct result_file file;
	int err = result_open(&file, request->path, PERFETTO_SIGNATURE, request->inputs,
			      request->count);

	if (err)
		return err;
	scan_progress_begin(request->inputs, request->count);
	err = perfetto_export(file.stream, request->inputs, request->count, &request->samples);
	progress_end();
	return result_close(&file, err);
}

EXPORTER(perfetto, .name = "perfetto", .summary = "One timeline for Perfetto's trace viewer",
	 .run = run);
