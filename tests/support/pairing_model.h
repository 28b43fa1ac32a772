/* SPDX-License-Identifier: GPL-2.0-only */
/* The pairing rules, as slowly and plainly as they can be written. */
#ifndef PREEN_TESTS_PAIRING_MODEL_H
#define PREEN_TESTS_PAIRING_MODEL_H

#include "core/pairing.h"

struct pairing_model {
	const struct event_table *events;
	struct pairing_settings settings;
	const struct ft_record *records;
	size_t count;
};

/*
 * False unless record @first is a START or a value. Only a kept sample has a duration and a last.
 */
bool pairing_model_sample(const struct pairing_model *model, size_t first, struct sample *sample);

#endif
