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

static bool is_enabled(unsigned int id)
{
	return users[id] && needs[id];
}

/* A job cannot be followed without any of these. */
static bool facts_are_enabled(void)
{
	return is_enabled(ST_EVENT_RELEASE) && is_enabled(ST_EVENT_SWITCH_TO) &&
	       is_enabled(ST_EVENT_SWITCH_AWAY) && is_enabled(ST_EVENT_BLOCK) &&
	       is_enabled(ST_EVENT_RESUME);
}

static void tell_probes(unsigned int id)
{
	if (id != ST_EVENT_RELEASE)
		WRITE_ONCE(probe_settings.wanted[id], is_enabled(id));
	WRITE_ONCE(probe_settings.wanted[ST_EVENT_RELEASE], facts_are_enabled());
}

static void drop_user(unsigned int id)
{
	if (--users[id])
		return;
	tell_probes(id);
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
		tell_probes(id);
	mutex_unlock(&lock);
	return err;
}

void event_put(unsigned int id)
{
	mutex_lock(&lock);
	drop_user(id);
	mutex_unlock(&lock);
}
