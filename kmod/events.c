// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mutex.h>

#include "events.h"
#include "hooks.h"
#include "probes.h"

static DEFINE_MUTEX(lock);
static unsigned int users[EVENT_IDS];
static unsigned int needs[EVENT_IDS]; /* hooks; 0 if this kernel cannot give the event */

static unsigned int hooks_for_id(unsigned int id)
{
	bool may_be_end = id < FT_EVENT_IDS && id % 2;

	return probe_hooks_for(id) ?: may_be_end ? probe_hooks_for(id - 1) : 0;
}

void events_init(unsigned int hooks)
{
	for (unsigned int id = 0; id < EVENT_IDS; id++)
		if (!(hooks_for_id(id) & ~hooks & ~PROBE_HOOK_NO_SWITCH))
			needs[id] = hooks_for_id(id);
	if (!probe_settings.in_tick_function)
		needs[FT_TICK] = needs[FT_END(FT_TICK)] = 0;
}

void events_describe(struct ft_device_status *status)
{
	for (unsigned int id = 0; id < FT_EVENT_IDS; id++)
		if (needs[id])
			status->events[id / 8] |= 1 << id % 8;
}

static int update_hooks(void)
{
	unsigned int hooks = 0;

	for (unsigned int id = 0; id < EVENT_IDS; id++)
		if (users[id])
			hooks |= needs[id];
	return hooks_set(hooks);
}

static void drop_user(unsigned int id)
{
	if (--users[id])
		return;
	WRITE_ONCE(probe_settings.wanted[id], false);
	update_hooks();
}

/* An event is wanted only while all of its hooks are attached. */
int event_get(unsigned int id)
{
	int err;

	mutex_lock(&lock);
	err = users[id]++ ? 0 : update_hooks();
	if (err)
		drop_user(id);
	else
		WRITE_ONCE(probe_settings.wanted[id], needs[id] != 0);
	mutex_unlock(&lock);
	return err;
}

void event_put(unsigned int id)
{
	mutex_lock(&lock);
	drop_user(id);
	mutex_unlock(&lock);
}
