/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Runs SQL statements on some runs, and prints each result as a table. Except at the prompt, the
 * first error ends the session.
 */
#pragma once

#include "input/run.h"
#include "render/table.h"

struct session_request {
	struct sample_options samples;
	enum table_format format;
	ARRAY_OF(const char *)
	queries; /* if there are none, standard input or a prompt gives them */
	bool timer; /* say how long each statement took */
};

/* Reports its failures. */
int session_run(struct runs *runs, const struct session_request *request);
