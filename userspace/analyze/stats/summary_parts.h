/* SPDX-License-Identifier: GPL-2.0-only */
/* The steps of summary_build(). These report their failures. */
#pragma once

#include "analyze/stats/summary.h"

/* Each thread that scans takes up to 12 MiB, so their number is what bounds the memory. */
#define SUMMARY_THREADS 4

int summary_check_key(const struct sample_sources *all, const char *key);

/* From any thread. It may use so many @threads, its own among them. */
int summary_scan(struct summary *summary, const struct sample_source *source, size_t threads);
/* A new row or an earlier one; NULL on failure. */
struct summary_row *summary_row_for(struct summary *summary, const struct sample_source *source,
				    const struct sample_kind *kind, unsigned int cpu,
				    uint32_t task);

void summary_list_rows(struct summary *summary);
void summary_equalize(struct summary *summary);
void summary_row_free(void *item);
