// SPDX-License-Identifier: GPL-2.0-only
/* Whatever a table file adds, each id keeps a name that leads back to it alone. */
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "capture/event_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct event_table table;
	char *text = calloc(1, size + 1), name[EVENT_RECORD_NAME_SIZE];

	memcpy(text, data, size);
	event_table_init(&table);
	event_file_parse(&table, text, size, "fuzzed");
	free(text);
	for (int id = 0; id < FT_EVENT_IDS; id++)
		assert(!event_by_id(&table, id) ||
		       event_record_id(&table, event_record_name(&table, id, name)) == id);
	assert(!event_by_id(&table, FT_MARKED));
	event_table_free(&table);
	return 0;
}
