// SPDX-License-Identifier: GPL-2.0-only
/* Gives a stock kernel the Feather-Trace devices of LITMUS^RT. */
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/module.h>
#include <linux/namei.h>
#include <linux/slab.h>

#include "clock.h"
#include "compat.h"
#include "device.h"
#include "hooks.h"
#include "probes.h"

static const char *const stems[PROBE_STREAMS] = { FT_CPU_DEVICE, FT_MSG_DEVICE, FT_SCHED_DEVICE };

static struct class *classes[PROBE_STREAMS];
static int major;

/* The original registers a class for each stem, as this module does. */
static bool devices_exist(void)
{
	static const char *const paths[] = { "/sys/class/" FT_CPU_DEVICE, "/sys/class/ft_trace",
					     "/sys/class/" FT_SCHED_DEVICE };
	struct path path;

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		if (!kern_path(paths[i], 0, &path)) {
			path_put(&path);
			return true;
		}
	}
	return false;
}

static unsigned int minor_of(unsigned int cpu, enum probe_stream stream)
{
	return stream * FT_MAX_CPUS + cpu;
}

static int allocate_cpu(unsigned int cpu)
{
	probe_settings.cpus[cpu] =
		kzalloc_node(sizeof(struct probe_cpu), GFP_KERNEL, cpu_to_node(cpu));
	if (!probe_settings.cpus[cpu])
		return -ENOMEM;
	for (enum probe_stream stream = 0; stream < PROBE_STREAMS; stream++) {
		struct ft_device *device = kzalloc(sizeof(*device), GFP_KERNEL);

		if (!device)
			return -ENOMEM;
		ft_device_init(device, cpu, stream);
		ft_devices[minor_of(cpu, stream)] = device;
	}
	return 0;
}

static int allocate_cpus(void)
{
	unsigned int cpu;

	for_each_cpu(cpu, cpu_present_mask) {
		if (cpu >= FT_MAX_CPUS) {
			pr_warn("records have no room for CPUs from %d on\n", FT_MAX_CPUS);
			break;
		}
		if (allocate_cpu(cpu))
			return -ENOMEM;
	}
	return 0;
}

static int add_nodes(enum probe_stream stream)
{
	int err;

	classes[stream] = class_create_named(stems[stream]);
	err = PTR_ERR_OR_ZERO(classes[stream]);
	for (unsigned int cpu = 0; cpu < FT_MAX_CPUS && !err; cpu++)
		if (probe_settings.cpus[cpu])
			err = PTR_ERR_OR_ZERO(device_create(
				classes[stream], NULL, MKDEV(major, minor_of(cpu, stream)), NULL,
				FT_DEVICE_DIR "/%s%u", stems[stream], cpu));
	return err;
}

static void remove_nodes(enum probe_stream stream)
{
	if (IS_ERR_OR_NULL(classes[stream]))
		return;
	for (unsigned int cpu = 0; cpu < FT_MAX_CPUS; cpu++)
		device_destroy(classes[stream], MKDEV(major, minor_of(cpu, stream)));
	class_destroy(classes[stream]);
}

static void preen_exit(void)
{
	for (enum probe_stream stream = 0; stream < PROBE_STREAMS; stream++)
		remove_nodes(stream);
	if (major > 0)
		__unregister_chrdev(major, 0, ARRAY_SIZE(ft_devices), KBUILD_MODNAME);
	hooks_release();
	for (size_t minor = 0; minor < ARRAY_SIZE(ft_devices); minor++)
		kfree(ft_devices[minor]);
	for (unsigned int cpu = 0; cpu < FT_MAX_CPUS; cpu++)
		kfree(probe_settings.cpus[cpu]);
}

static int __init add_devices(void)
{
	int err = allocate_cpus();

	if (err)
		return err;
	major = __register_chrdev(0, 0, ARRAY_SIZE(ft_devices), KBUILD_MODNAME,
				  &ft_device_operations);
	err = min(major, 0);
	for (enum probe_stream stream = 0; stream < PROBE_STREAMS && !err; stream++)
		err = add_nodes(stream);
	return err;
}

static int __init preen_init(void)
{
	int err;

	if (devices_exist()) {
		pr_err("this kernel already has Feather-Trace devices\n");
		return -EBUSY;
	}
	clock_init();
	events_init(hooks_find());
	err = add_devices();
	if (err)
		preen_exit();
	return err;
}

module_init(preen_init);
module_exit(preen_exit);
MODULE_DESCRIPTION("Feather-Trace devices for stock kernels");
MODULE_LICENSE("GPL");
