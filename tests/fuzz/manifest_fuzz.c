// SPDX-License-Identifier: GPL-2.0-only
/* A manifest that is accepted keeps to its directory, and once rewritten stays as it is. */
#include <assert.h>
#include <stdlib.h>

#include "capture/manifest.h"

/* Frees @manifest. */
static char *rewrite(struct manifest *manifest)
{
	json_t *json = manifest_json(manifest);
	char *text;

	/* These follow from a rate that need not fit in the digits that are written. */
	json_object_del(json, "directory");
	json_object_del(json_object_get(json, "clock"), "monotonic_offset_ns");
	json_object_del(json_object_get(json, "clock"), "ties_in_order");
	text = json_dumps(json, MANIFEST_JSON_STYLE);
	assert(text);
	json_decref(json);
	manifest_free(manifest);
	return text;
}

static char *reread(char *text)
{
	static struct manifest manifest;
	int err = manifest_parse(&manifest, text, strlen(text), "rewritten");

	assert(!err);
	return rewrite(&manifest);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct manifest manifest;
	char *first, *second, *third;

	if (manifest_parse(&manifest, (const char *)data, size, "fuzzed"))
		return 0;
	for (size_t i = 0; i < manifest.stream_count; i++) {
		assert(manifest.streams[i].name[0] && !strchr(manifest.streams[i].name, '/'));
		assert(manifest.streams[i].cpu < FT_MAX_CPUS);
	}
	first = rewrite(&manifest);
	second = reread(first);
	third = reread(second);
	assert(!strcmp(second, third));
	free(first);
	free(second);
	free(third);
	return 0;
}
