/* SPDX-License-Identifier: GPL-2.0-only */
/* Short seeded traces that aim at the edges of the cleaning rules. */
#ifndef PREEN_TESTS_HOSTILE_TRACE_H
#define PREEN_TESTS_HOSTILE_TRACE_H

#include <stddef.h>
#include <stdint.h>

#include <preen/record.h>

#define HOSTILE_RECORDS 4000

/*
 * Fills @records with up to HOSTILE_RECORDS, and returns how many. The seed decides which faults
 * there are and how dense, from none to one at every record. CPU 255 is never among them.
 */
size_t hostile_trace(uint64_t seed, struct ft_record *records, double *cycles_per_ns);

#endif
