/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tells which marked records of a stream were latencies that rule 3 rejected. A mark overwrites the
 * event id, so this looks the record up in the raw file. A stream without marks costs nothing.
 */
#pragma once

#include "input/reader.h"

#define REJECTED_PAGE_RECORDS 128

/* Set the first two members, and leave the others zero. */
struct rejected_latencies {
	const struct input *input;
	const struct stream_info *stream;
	uint64_t found;
	bool tried_to_open;
	int err;
	struct record_file raw; /* its descriptor is negative if there is no raw file */
	uint64_t page_first, page_end;
	struct ft_record page[REJECTED_PAGE_RECORDS];
};

/* For the @marked record at @index of the clean view. False too if the raw file cannot tell. */
bool rejected_latencies_has(struct rejected_latencies *rejected, uint64_t index,
			    const struct ft_record *marked);

/* Returns 0, or a failure to read the raw file, which has been reported. */
int rejected_latencies_close(struct rejected_latencies *rejected);
