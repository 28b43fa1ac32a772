/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Cleans one file of overhead records. Every destination gets the same records and counters, on
 * any number of cores, and needs a few MiB a core however long the file is.
 */
#pragma once

#include "capture/record_file.h"
#include "clean/shares.h"
#include "core/sanitizer.h"

enum clean_destination {
	/* Only the counters are wanted. */
	CLEAN_TO_NOWHERE,
	/* The visitor gets the clean records in native byte order, in the caller's thread. */
	CLEAN_TO_VISITOR,
	/* The same for the visitor of each share, in a thread of its own. It takes no observer. */
	CLEAN_TO_SHARES,
	/* A new file gets them and any trailing bytes. It takes its name once it is whole. */
	CLEAN_TO_FILE,
	/* The raw file itself changes, and at every instant it holds each of its records once. */
	CLEAN_IN_PLACE,
};

struct cleaning {
	const struct record_file *raw;
	/* The byte order is the file's, whatever these say. CLEAN_IN_PLACE takes no observer. */
	struct sanitizer_settings settings;
	size_t cores; /* how many it may keep busy; 0 counts as 1 */
	enum clean_destination to;
	const struct stream_visitor *visitor; /* for CLEAN_TO_VISITOR */
	void *context; /* the visitor's */
	const struct shares *shares; /* for CLEAN_TO_SHARES */
	const char *path; /* for CLEAN_TO_FILE */
	bool to_native; /* write this machine's byte order, not the raw file's */
	struct sanitizer_counters counters; /* the result, after success */
};

/* Returns 0, a failure that it has reported, SHARES_FAILED, or what a visitor stopped it with. */
int clean_file(struct cleaning *cleaning);
