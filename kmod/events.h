/* SPDX-License-Identifier: GPL-2.0-only */
/* Which events are on. As on LITMUS^RT, one that any device enables is recorded on every CPU. */
#ifndef PREEN_KMOD_EVENTS_H
#define PREEN_KMOD_EVENTS_H

#include <preen/device.h>
#include <preen/sched_record.h>

#define EVENT_IDS ST_EVENT_END

/* @hooks are the enum probe_hook that this kernel has. */
void events_init(unsigned int hooks);
void events_describe(struct ft_device_status *status);

/* An id below EVENT_IDS is on from its first get to its last put, if this kernel can give it. */
int event_get(unsigned int id);
void event_put(unsigned int id);

#endif
