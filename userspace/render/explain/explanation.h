/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Explanations in words and in rows. The words need a request with looks_further. Names from the
 * trace come out printable, but are not escaped for HTML.
 */
#pragma once

#include "analyze/explain/explain.h"
#include "base/text.h"
#include "render/table.h"

/* A row for each job, cause and culprit of @count runs. Reports its failures. */
int write_explanation_rows(FILE *out, enum table_format format, const struct explanations *runs,
			   size_t count);
/* The same in words, with the command that draws each job. @options are the user's. */
int write_explanation_text(FILE *out, const struct explanations *runs, size_t count,
			   const struct input_options *options);

/* One line without its end: which job, and how it fared against its deadline. */
void put_verdict(FILE *out, const struct explanations *run, const struct explanation *explanation);
/* One line without its end: where most of its time went. */
void put_main_cause(FILE *out, const struct explanations *run, const struct explanation *job);
/* Whole lines: the parts with their shares, then who began its backlog and what its waker did. */
void put_parts(FILE *out, const struct explanations *run, const struct explanation *job);

struct culprit_label {
	char text[TEXT_ESCAPED_SIZE(sizeof(struct handler_name)) + sizeof(" 4294967295")];
};

/* As in "hog 813", "idle" or "local_timer"; empty if there is no culprit. */
struct culprit_label culprit_label(const struct schedule *schedule, const struct survey *survey,
				   struct culprit by);
