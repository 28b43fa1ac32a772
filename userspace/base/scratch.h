/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PREEN_BASE_SCRATCH_H
#define PREEN_BASE_SCRATCH_H

/* For messages about such a file. */
#define SCRATCH_NAME "a temporary file (TMPDIR says where)"

/* A file with no name, for reading and writing. Returns a descriptor, or reports its failure. */
int scratch_open(void);

#endif
