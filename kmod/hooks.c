// SPDX-License-Identifier: GPL-2.0-only
#include <linux/tracepoint.h>

#include "hooks.h"
#include "probes.h"

/* The compiler may have given it a suffix. */
static const char *const switched_functions[] = { "finish_task_switch.isra.0",
						  "finish_task_switch" };
static const char *const tick_functions[] = { PROBE_TICK_FUNCTIONS };

static struct kprobe switched;

/* Registers a disabled kprobe, which patches nothing, on the first of @names that is there. */
static bool place_kprobe(struct kprobe *kprobe, const char *const *names, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		*kprobe = (struct kprobe){
			.symbol_name = names[i],
			.pre_handler = on_finish_task_switch,
			.flags = KPROBE_FLAG_DISABLED,
		};
		if (!register_kprobe(kprobe))
			return true;
	}
	kprobe->addr = NULL;
	return false;
}

/* Modules have no other way from a name to an address. */
static unsigned long find_tick_function(void)
{
	struct kprobe kprobe;
	unsigned long address;

	if (!place_kprobe(&kprobe, tick_functions, ARRAY_SIZE(tick_functions)))
		return 0;
	address = (unsigned long)kprobe.addr;
	unregister_kprobe(&kprobe);
	return address;
}

static void match_tracepoint(struct tracepoint *tracepoint, void *unused)
{
	for (struct tracepoint_probe *probe = tracepoint_probes; probe->name; probe++)
		if (!strcmp(probe->name, tracepoint->name))
			probe->tracepoint = tracepoint;
}

unsigned int hooks_find(void)
{
	unsigned int found = 0;

	for_each_kernel_tracepoint(match_tracepoint, NULL);
	for (struct tracepoint_probe *probe = tracepoint_probes; probe->name; probe++) {
		if (probe->hooks & found & PROBE_HOOKS_WITH_FALLBACK)
			probe->tracepoint = NULL;
		if (probe->tracepoint)
			found |= probe->hooks;
	}
	if (!(found & PROBE_HOOK_SWITCHED) &&
	    place_kprobe(&switched, switched_functions, ARRAY_SIZE(switched_functions)))
		found |= PROBE_HOOK_SWITCHED;
	probe_settings.in_tick_function = find_tick_function();
	return found;
}

static int set_tracepoint(struct tracepoint_probe *probe, bool wanted)
{
	int err = 0;

	if (!probe->tracepoint || probe->attached == wanted)
		return 0;
	if (wanted)
		err = tracepoint_probe_register(probe->tracepoint, probe->function, NULL);
	else
		tracepoint_probe_unregister(probe->tracepoint, probe->function, NULL);
	probe->attached = wanted && !err;
	return err;
}

static int set_kprobe(bool wanted)
{
	if (!switched.addr)
		return 0;
	if (wanted)
		return enable_kprobe(&switched);
	disable_kprobe(&switched);
	return 0;
}

int hooks_set(unsigned int hooks)
{
	int err = set_kprobe(hooks & PROBE_HOOK_SWITCHED);

	for (struct tracepoint_probe *probe = tracepoint_probes; probe->name && !err; probe++)
		err = set_tracepoint(probe, probe->hooks & hooks);
	return err;
}

void hooks_release(void)
{
	if (switched.addr)
		unregister_kprobe(&switched);
	tracepoint_synchronize_unregister();
}
