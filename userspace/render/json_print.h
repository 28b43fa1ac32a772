/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints a command's JSON result on standard output, laid out as a manifest is. */
#pragma once

#include <errno.h>

#include "base/message.h"
#include "capture/manifest.h"

/* Prints and releases @json. NULL is what jansson gives when memory is short, and is reported. */
static inline int json_print(json_t *json)
{
	if (!json)
		return fail_errno(ENOMEM, "writing JSON");
	json_dumpf(json, stdout, MANIFEST_JSON_STYLE);
	putchar('\n');
	json_decref(json);
	return 0;
}
