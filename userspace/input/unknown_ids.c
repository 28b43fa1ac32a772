// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/message.h"
#include "input/unknown_ids.h"

/* Damage can leave every id there is. */
#define NAMED_IDS 16

int unknown_ids_keep(const struct input *input, struct stream_info *stream,
		     const uint64_t counts[FT_EVENT_IDS])
{
	for (unsigned int id = 0; id < FT_MARKED; id++) {
		if (!counts[id] || event_by_id(&input->manifest.events, id))
			continue;
		if (!stream->unknown_ids)
			stream->unknown_ids = calloc(FT_EVENT_IDS, sizeof(*stream->unknown_ids));
		if (!stream->unknown_ids)
			return fail_errno(ENOMEM, "%s", input->path);
		stream->unknown_ids[id] = counts[id];
	}
	return 0;
}

/* How many records of the streams that have been scanned have this unknown @id. */
static uint64_t unknown_ids_count(const struct input *input, unsigned int id)
{
	uint64_t count = 0;

	for (size_t i = 0; i < input->manifest.stream_count; i++)
		if (input->manifest.streams[i].unknown_ids)
			count += input->manifest.streams[i].unknown_ids[id];
	return count;
}

void unknown_ids_note(const struct input *input)
{
	char list[NAMED_IDS * sizeof(", 255 (18446744073709551615 records)")];
	size_t used = 0, ids = 0;

	for (unsigned int id = 0; id < FT_MARKED; id++) {
		uint64_t count = unknown_ids_count(input, id);

		if (count && ids++ < NAMED_IDS)
			used += snprintf(list + used, sizeof(list) - used,
					 "%s%u (%" PRIu64 " record%s)", used ? ", " : "", id, count,
					 count == 1 ? "" : "s");
	}
	if (ids)
		note("%s: unknown event ids give no samples: %s%s; --event-table says what they are",
		     input->path, list, ids > NAMED_IDS ? " and more" : "");
}
