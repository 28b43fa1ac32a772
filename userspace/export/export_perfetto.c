// SPDX-License-Identifier: GPL-2.0-only
#include "export/perfetto.h"
#include "export/export.h"

static int run(const struct export_request *request)
{
	return export_to_file(request, PERFETTO_SIGNATURE, perfetto_export);
}

EXPORTER(perfetto, .name = "perfetto", .summary = "One timeline for Perfetto's trace viewer",
	 .run = run);
