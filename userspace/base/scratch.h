/* SPDX-License-Identifier: GPL-2.0-only */
/* Temporary files in TMPDIR. They lose their name at once, so they vanish with the process. */
#pragma once

/* Messages call such a file by this name. */
#define SCRATCH_NAME "a temporary file (TMPDIR says where)"

/* Opens a new one for reading and writing. Returns a descriptor, or reports its failure. */
int scratch_open(void);
