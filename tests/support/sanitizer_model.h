/* SPDX-License-Identifier: GPL-2.0-only */
/* The three rules written the slow and obvious way, and what it takes to compare with them. */
#ifndef PREEN_TESTS_SANITIZER_MODEL_H
#define PREEN_TESTS_SANITIZER_MODEL_H

#include "core/sanitizer.h"

/* Both clean @records in place. The model takes only native records. */
struct sanitizer_counters model_clean(const struct sanitizer_settings *settings,
				      struct ft_record *records, size_t count);

/*
 * Feeds the real sanitizer @chunk records at a time. It aborts if the sanitizer breaks a promise
 * of its header: holding too many records back, or touching one that it had called settled.
 */
struct sanitizer_counters checked_clean(const struct sanitizer_settings *settings,
					struct ft_record *records, size_t count, size_t chunk);

#endif
