// SPDX-License-Identifier: GPL-2.0-only
#include "export/alog_export.h"
#include "export/export.h"

static int run(const struct export_request *request)
{
	return export_to_file(request, ALOG_SIGNATURE, alog_export);
}

EXPORTER(alog, .name = "alog", .summary = "States and messages in MPICH's text log", .run = run);
