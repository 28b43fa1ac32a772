/* SPDX-License-Identifier: GPL-2.0-only */
/* What some streams are missing, added up and put in the same words for every command. */
#pragma once

#include "capture/manifest.h"

struct loss {
	uint64_t records; /* known to be lost */
	bool possible; /* more may be */
	uint64_t unstamped; /* STARTs that came without a time */
	const char *advice; /* what would prevent the loss; NULL if nothing is known to */
};

void loss_add(struct loss *loss, const struct manifest *manifest, const struct stream_info *stream);
/* Of all its streams. */
struct loss loss_of(const struct manifest *manifest);

/* Says on stderr what is missing from @name, if anything, and that @consequence follows from it. */
void loss_note(const struct loss *loss, const char *name, const char *consequence);
/* The same for what never became a record, and so is in no stream's counters. */
void loss_note_unseen(const struct manifest *manifest, const char *name);
