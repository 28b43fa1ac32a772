/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the places in the running kernel that the probes need, and attaches them. */
#ifndef PREEN_KMOD_HOOKS_H
#define PREEN_KMOD_HOOKS_H

/* Attaches nothing. Returns the enum probe_hook that this kernel has. */
unsigned int hooks_find(void);
/* Leaves attached exactly what @hooks need. Only attaching can fail. */
int hooks_set(unsigned int hooks);
/* Afterwards no probe is running. */
void hooks_release(void);

#endif
