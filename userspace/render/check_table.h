/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of `preen check`, with a row for each bound. */
#pragma once

#include "analyze/check/check.h"
#include "render/table.h"

int write_findings(FILE *out, enum table_format format, const struct requirement *requirements,
		   const struct finding *findings, size_t count);
